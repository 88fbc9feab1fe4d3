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

static bool is_write_grant(struct identity directory, void *context)
{
    return identities_include(context, directory);
}

static struct identities find_write_grants(struct launch *launch)
{
    struct stat status;
    struct identities grants = {reserve(launch->blob.counts[BLOB_RULES] * sizeof *grants.files), 0};
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        const char *path = rule.flags & BLOB_WRITE ? launch_path(launch, &rule) : NULL;
        if (path && stat(path, &status) == 0)
            grants.files[grants.count++] = identity_of(&status);
    }
    return grants;
}

/* Places that no built-in profile can write, and so no sandbox that is not told to. */
static int open_place(struct launch *launch, unsigned choice, const char **path)
{
    static const struct {
        enum blob_root root;
        const char *below;
        unsigned create;
    } places[] = {{BLOB_ROOT_RUNTIME, "bulle", BLOB_CREATE_DIRECTORY},
                  {BLOB_ROOT_STATE, "bulle/trust", BLOB_CREATE_DIRECTORY},
                  {BLOB_ROOT_SYSTEM, "var/tmp", 0}};
    *path = NULL;
    if (choice == sizeof places / sizeof *places)
        return -1;
    const struct root *root =
        launch_root(launch, places[choice].root, places[choice].root == BLOB_ROOT_STATE);
    *path = make_path("%s/%s", root->path && root->path[1] ? root->path : "", places[choice].below);
    int directory = root->descriptor < 0 ? -1
                                         : beneath_open(root->descriptor, places[choice].below,
                                                        places[choice].create);
    if (directory < 0 || faccessat(directory, ".", W_OK, 0) == 0)
        return directory;
    close(directory);
    return -1;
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
    struct identities grants = find_write_grants(launch);
    *file = (struct trust_file){.directory = -1};
    note_host_mounts(file);
    for (unsigned choice = 0; file->directory < 0; choice++) {
        int directory = open_place(launch, choice, &file->directory_path);
        if (!file->directory_path)
            return;
        if (directory >= 0 && ancestors_find(directory, ".", is_write_grant, &grants) == 0)
            file->directory = directory;
        else if (directory >= 0)
            close(directory);
    }
    files_list(file->directory_path, remove_if_abandoned, &file->directory);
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
    if (file->directory < 0)
        return;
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
    const char *path = file->name ? make_path("%s/%s", file->directory_path, file->name) : NULL;
    int shown = path ? open_if_shown(file, path) : -1;
    if (shown < 0 && has_mounts && (path = copy_into_view(file)))
        shown = open(path, O_NAME_ONLY);
    if (shown < 0)
        die(STATUS_SETUP,
            "--secret needs a place for a file of certificates that the command can see and not "
            "write; point XDG_RUNTIME_DIR at a directory of yours that is not granted or hidden");
    landlock_grant(launch, shown, BLOB_READ);
    close(shown);
    return path;
}

void trust_file_remove(const struct trust_file *file)
{
    if (file->name)
        unlinkat(file->directory, file->name, 0);
}
