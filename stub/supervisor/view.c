/* A private view of the file system. Every source is taken hold of first, through the rule that
 * grants it, so the view shows nothing that the rules do not. Then the new root is entered, and
 * from there no symlink can lead a mount back out. */
#include "stub/landlock.h"
#include "stub/places.h"
#include "stub/supervisor/mounts.h"
#include "stub/supervisor/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

enum { DEVICE_COUNT = 7, WRITABLE = BLOB_RIGHTS };

static const char devices[DEVICE_COUNT][8] = {"null",    "zero", "full",   "random",
                                              "urandom", "tty",  "console"};

struct view {
    struct launch *launch;
    int *mounts; /* for each record; -1 for a source that is skipped */
    int devices[DEVICE_COUNT];
    const char *link_target;
};

static struct blob_record *index_rules(const struct blob *blob)
{
    struct blob_record *rules = reserve(blob->counts[BLOB_RULES] * sizeof *rules), *next = rules;
    BLOB_EACH (rule, blob, BLOB_RULES)
        *next++ = rule;
    return rules;
}

static int clone_source(struct launch *launch, const struct blob_record *rule, unsigned wanted)
{
    unsigned rights = rule->flags & wanted;
    int source = launch_open(launch, rule);
    if (source < 0)
        return -1;
    int mount = mounts_clone(source, "",
                             MOUNT_NO_SUID | MOUNT_NO_DEVICES |
                                 (rights & BLOB_WRITE ? 0 : MOUNT_READ_ONLY) |
                                 (rights & BLOB_EXECUTE ? 0 : MOUNT_NO_EXEC));
    close(source);
    return mount;
}

/* The terminal is also bound as /dev/console, which is where ttyname finds it. */
static void clone_devices(struct view *view)
{
    for (size_t i = 0; i < DEVICE_COUNT; i++) {
        char path[BLOB_PATH_SIZE] = {0};
        if (i + 1 < DEVICE_COUNT)
            format(path, sizeof path, "/dev/%s", devices[i]);
        else if (isatty(STDIN_FILENO))
            must(readlink("/proc/self/fd/0", path, sizeof path - 1), "find the terminal");
        view->devices[i] = access(path, F_OK) == 0 ? mounts_clone(AT_FDCWD, path, 0) : -1;
    }
}

static void take_sources(struct view *view)
{
    struct launch *launch = view->launch;
    const struct blob_record *rules = index_rules(&launch->blob);
    int *next = view->mounts = reserve(launch->blob.counts[BLOB_VIEW] * sizeof(int));
    BLOB_EACH (record, &launch->blob, BLOB_VIEW) {
        launch_root(launch, record.root, false);
        *next++ =
            record.kind == BLOB_VIEW_BIND ? clone_source(launch, &rules[record.value], record.flags)
            : record.kind == BLOB_VIEW_PROC ? mounts_create("proc", (const char *const[]){NULL},
                                                            MOUNT_NO_DEVICES | MOUNT_NO_EXEC)
                                            : -1;
    }
    clone_devices(view);
}

static int create_memory(const struct view *view, const char *mode, unsigned rights)
{
    int mount = mounts_create("tmpfs", (const char *const[]){"mode", mode, NULL}, MOUNT_NO_DEVICES);
    landlock_grant(view->launch, mount, rights);
    return mount;
}

/* The new root goes on top of the old, as switch_root's does, so ".." cannot get underneath it.
 * pivot_root would refuse an initramfs, and unmounting the old root would cost a millisecond. */
static void enter_new_root(const struct view *view)
{
    int root = create_memory(view, "0755", BLOB_READ);
    int handle = (int)must(fcntl(root, F_DUPFD_CLOEXEC, 0), "enter the new root");
    mounts_attach(root, "/", 0);
    must(fchdir(handle), "enter the new root");
    must(chroot("."), "enter the new root");
}

/* Errors are left for whatever uses the path next to report. */
static void make_parents(const char *path)
{
    char *copy = make_path("%s", path);
    for (char *slash = copy; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(copy, 0755);
    }
}

static void place(int mount, const char *path)
{
    struct stat status;
    must(fstat(mount, &status), "examine a mount");
    if (access(path, F_OK) < 0) {
        make_parents(path);
        must(S_ISDIR(status.st_mode) ? mkdir(path, 0755) : mknod(path, S_IFREG | 0444, 0),
             make_path("make the mount point %s", path));
    }
    mounts_attach(mount, path, KERNEL_MOVE_TO_LINK_TARGET);
}

static void make_link(const char *target, const char *path)
{
    char existing[BLOB_PATH_SIZE] = {0};
    make_parents(path);
    if (readlink(path, existing, sizeof existing - 1) < 0 || strcmp(existing, target) != 0)
        must(symlink(target, path), make_path("make the symlink %s", path));
}

static void make_devices(struct view *view, const char *path)
{
    static const char links[][2][16] = {{"fd", "/proc/self/fd"},
                                        {"stdin", "/proc/self/fd/0"},
                                        {"stdout", "/proc/self/fd/1"},
                                        {"stderr", "/proc/self/fd/2"},
                                        {"ptmx", "pts/ptmx"}};
    place(create_memory(view, "0755", BLOB_READ | BLOB_WRITE), path);
    for (size_t i = 0; i < DEVICE_COUNT; view->devices[i++] = -1)
        if (view->devices[i] >= 0)
            place(view->devices[i], make_path("%s/%s", path, devices[i]));
    for (size_t i = 0; i < sizeof links / sizeof *links; i++)
        must(symlink(links[i][1], make_path("%s/%s", path, links[i][0])), "make a link in /dev");
    must(mkdir(make_path("%s/shm", path), 0755), "make /dev/shm");
    place(mounts_create_terminals(), make_path("%s/pts", path));
}

static void write_text(int file, const char *text, size_t size)
{
    must(write(file, text, size) == (ssize_t)size ? 0 : -1, "write the patched profile");
}

/* A login shell's profile resets PATH, so a copy of it gets a last line that sets ours again. */
static void patch_profile(const struct view *view, const char *path)
{
    static const char copy_path[] = "/.profile", opening[] = "\nexport PATH='";
    const char *search = places_variable(view->launch->environment, "PATH");
    int original = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (original < 0 || !search)
        return;
    int copy = (int)must(open(copy_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644),
                         "copy the profile");
    must(sendfile(copy, original, NULL, 1 << 24), "copy the profile");
    write_text(copy, opening, strlen(opening));
    for (size_t size; *search; search += size + (search[size] != '\0')) {
        write_text(copy, search, size = strcspn(search, "'"));
        write_text(copy, "'\\''", search[size] ? 4 : 0);
    }
    write_text(copy, "'\n", 2);
    close(copy);
    place(mounts_clone(AT_FDCWD, copy_path, MOUNT_READ_ONLY), path);
    must(unlink(copy_path), "tidy the new root");
}

static void apply(struct view *view, const struct blob_record *record, int mount)
{
    const char *path =
        record->kind == BLOB_VIEW_TEXT ? record->data : launch_path(view->launch, record);
    if (record->kind == BLOB_VIEW_TEXT || record->kind == BLOB_VIEW_TARGET)
        view->link_target = path;
    else if (!path && !(record->flags & BLOB_SKIP_MISSING))
        die(STATUS_POLICY, "the view needs %s, which is not set", blob_root_name(record->root));
    else if (!path)
        return;
    else if (record->kind == BLOB_VIEW_MEMORY)
        place(create_memory(view, record->root ? "0700" : "0755", WRITABLE), path);
    else if (record->kind == BLOB_VIEW_DEVICES)
        make_devices(view, path);
    else if (record->kind == BLOB_VIEW_LINK && view->link_target)
        make_link(view->link_target, path);
    else if (record->kind == BLOB_VIEW_PROFILE)
        patch_profile(view, path);
    else if (mount >= 0)
        place(mount, path);
}

const char *view_enter(struct launch *launch)
{
    struct view view = {.launch = launch};
    const char *start = launch->roots[BLOB_ROOT_WORKSPACE].path;
    take_sources(&view);
    enter_new_root(&view);
    const int *mount = view.mounts;
    BLOB_EACH (record, &launch->blob, BLOB_VIEW) {
        apply(&view, &record, *mount++);
        start = record.kind == BLOB_VIEW_START ? launch_path(launch, &record) : start;
    }
    return start;
}
