#include "stub/supervisor/trust_file.h"

#include "stub/exec/landlock.h"
#include "stub/supervisor/mounts.h"
#include "stub/system/ancestors.h"
#include "stub/system/beneath.h"
#include "stub/system/files.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/statfs.h>
#include <time.h>
#include <unistd.h>

#define PREFIX "bulle-trust-"

enum { UNLOCKED_AT_BIRTH_SECONDS = 60, LARGEST_COPY = 1 << 30, MEMORY_FILE_SYSTEM = 0x01021994 };

/* Where a view may have a directory in memory of its own. */
static const char *const view_directories[] = {"", "/run", "/dev", "/tmp"};
enum { VIEW_DIRECTORY_COUNT = sizeof view_directories / sizeof *view_directories };

/* No built-in profile can write these, and so no sandbox that is not told to. */
static const struct place {
    enum blob_root root;
    const char *below;
} places[] = {{BLOB_ROOT_RUNTIME, "bulle"},
              {BLOB_ROOT_STATE, "bulle/trust"},
              {BLOB_ROOT_SYSTEM, "var/tmp"}},
  last_resort = {BLOB_ROOT_TEMP, ""};

static void add_place(struct launch *launch, const struct blob_record *record,
                      struct identities *set)
{
    struct stat status;
    const char *path = launch_path(launch, record);
    if (path && stat(path, &status) == 0)
        set->files[set->count++] = identity_of(&status);
}

static struct identities find_writable_and_hidden(struct launch *launch)
{
    size_t most = launch->blob.counts[BLOB_RULES] + launch->blob.counts[BLOB_HOLES];
    struct identities found = {reserve(most * sizeof *found.files), 0};
    BLOB_EACH (rule, &launch->blob, BLOB_RULES)
        if (rule.flags & BLOB_WRITE)
            add_place(launch, &rule, &found);
    BLOB_EACH (hole, &launch->blob, BLOB_HOLES)
        if (hole.kind == BLOB_HIDE)
            add_place(launch, &hole, &found);
    return found;
}

static bool is_among(struct identity directory, void *set)
{
    return identities_include(set, directory);
}

/* access(2) would not know of a sandbox around us. */
static bool takes_files(int directory)
{
    int trial = openat(directory, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    return trial >= 0 ? close(trial) == 0 : errno == EOPNOTSUPP;
}

static void open_place(struct launch *launch, const struct place *place, struct trust_file *file)
{
    const struct root *root = launch_root(launch, place->root, place->root == BLOB_ROOT_STATE);
    unsigned create = place->root == BLOB_ROOT_SYSTEM ? 0 : BLOB_CREATE_DIRECTORY;
    file->directory =
        root->descriptor < 0 ? -1 : beneath_open(root->descriptor, place->below, create);
    file->directory_path = launch_path(launch, &(struct blob_record){.root = place->root,
                                                                     .data = place->below,
                                                                     .size = strlen(place->below)});
}

/* The grants are looked at afterwards, since opening a place may make one of them. */
static bool try_place(struct launch *launch, const struct place *place, struct trust_file *file)
{
    open_place(launch, place, file);
    if (file->directory < 0)
        return false;
    struct identities unfit = find_writable_and_hidden(launch);
    if (takes_files(file->directory) && ancestors_find(file->directory, ".", is_among, &unfit) == 0)
        return true;
    close(file->directory);
    return false;
}

/* A run that was killed leaves its file, and no longer holds its lock. */
static void remove_if_abandoned(const char *name, void *context)
{
    struct stat status;
    int directory = *(const int *)context;
    int file = strncmp(name, PREFIX, strlen(PREFIX)) != 0
                   ? -1
                   : openat(directory, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return;
    if (fstat(file, &status) == 0 && status.st_uid == geteuid() &&
        time(NULL) - status.st_mtime > UNLOCKED_AT_BIRTH_SECONDS &&
        flock(file, LOCK_EX | LOCK_NB) == 0)
        unlinkat(directory, name, 0);
    close(file);
}

/* A file system is told by its device, so the inode is left 0. */
static void note_host_mounts(struct trust_file *file)
{
    struct stat status;
    file->host_mounts.files = reserve(VIEW_DIRECTORY_COUNT * sizeof(struct identity));
    for (size_t i = 0; i < VIEW_DIRECTORY_COUNT; i++)
        if (stat(make_path("%s/", view_directories[i]), &status) == 0)
            file->host_mounts.files[file->host_mounts.count++].device = status.st_dev;
}

void trust_file_choose_place(struct launch *launch, struct trust_file *file)
{
    for (size_t i = 0; i < sizeof places / sizeof *places && !file->is_safe; i++)
        file->is_safe = try_place(launch, &places[i], file);
    if (!file->is_safe)
        open_place(launch, &last_resort, file);
    files_list(file->directory_path, remove_if_abandoned, &file->directory);
    note_host_mounts(file);
}

/* Returns the copy, open, or -1 with errno set. */
static int copy_to(const struct trust_file *file, int directory, const char *name)
{
    off_t next = file->start;
    ssize_t moved;
    int copy = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    if (copy < 0)
        return -1;
    while ((moved = sendfile(copy, file->content, &next, LARGEST_COPY)) > 0)
        ;
    if (moved == 0)
        return copy;
    int error = errno;
    close(copy);
    unlinkat(directory, name, 0);
    errno = error;
    return -1;
}

void trust_file_write(struct trust_file *file, int content, off_t start)
{
    unsigned random[2];
    file->content = content;
    file->start = start;
    must(getrandom(random, sizeof random, 0), "name the file of trusted certificates");
    const char *name = make_path(PREFIX "%u-%u.pem", random[0], random[1]);
    int copy = (int)must(copy_to(file, file->directory, name),
                         make_path("write the trusted certificates in %s", file->directory_path));
    /* It stays open, and so locked, for as long as the supervisor lives. */
    flock(copy, LOCK_SH);
    file->name = name;
}

/* Opens the host's file if the command sees it at its path. */
static int open_if_shown(const struct trust_file *file, const char *path)
{
    struct stat written, shown;
    int found = open(path, O_NAME_ONLY);
    if (found >= 0 && fstat(found, &shown) == 0 &&
        fstatat(file->directory, file->name, &written, 0) == 0 &&
        identity_equal(identity_of(&shown), identity_of(&written)))
        return found;
    if (found >= 0)
        close(found);
    return -1;
}

static bool is_views_own(const struct trust_file *file, const char *directory)
{
    struct stat status;
    struct statfs system;
    return stat(directory, &status) == 0 && statfs(directory, &system) == 0 &&
           system.f_type == MEMORY_FILE_SYSTEM &&
           !identities_include(&file->host_mounts, (struct identity){status.st_dev, 0});
}

/* The copy is a mount point, so it cannot be replaced where the directory can be written. */
static const char *copy_into_view(const struct trust_file *file)
{
    for (size_t i = 0; i < VIEW_DIRECTORY_COUNT; i++) {
        const char *path = make_path("%s/." PREFIX "run.pem", view_directories[i]);
        int copy = is_views_own(file, make_path("%s/", view_directories[i]))
                       ? copy_to(file, AT_FDCWD, path)
                       : -1;
        if (copy < 0)
            continue;
        close(copy);
        mounts_attach(mounts_clone(AT_FDCWD, path, MOUNT_READ_ONLY), path, 0);
        return path;
    }
    return NULL;
}

const char *trust_file_grant(const struct launch *launch, const struct trust_file *file,
                             bool has_mounts)
{
    const char *path = make_path("%s/%s", file->directory_path, file->name), *copy = NULL;
    int shown = open_if_shown(file, path);
    if (has_mounts && (shown < 0 || !file->is_safe) && (copy = copy_into_view(file)))
        shown = open(path = copy, O_NAME_ONLY);
    if (shown < 0)
        die(STATUS_SETUP,
            "--secret keeps a file of certificates in %s, which is hidden from the command; point "
            "XDG_RUNTIME_DIR at a directory of yours that is not",
            file->directory_path);
    if (!file->is_safe && !copy)
        say("warning: the certificates that the command is to trust are in %s, where it may be "
            "able "
            "to change them; bulle's own check of a secret's host does not use them",
            path);
    landlock_grant(launch, shown, BLOB_READ);
    close(shown);
    return path;
}

void trust_file_remove(const struct trust_file *file)
{
    if (file->name)
        unlinkat(file->directory, file->name, 0);
}
