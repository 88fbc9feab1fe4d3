#include "stub/supervisor/kept_home.h"

#include "stub/system/beneath.h"
#include "stub/system/containers/text.h"

#include <errno.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { LARGEST_LIST = 64 << 20 };

static const char list_name[] = "mount-points";

/* A shortage says nothing against the home, and must not get it removed. */
static const char *remedy(const struct kept_home *kept, int error)
{
    if (error == EMFILE || error == ENFILE || error == ENOMEM)
        return "";
    if (error == ENOSPC || error == EDQUOT)
        return "; make room, for instance with \"bulle clean\"";
    return make_path("; it is damaged: mend it, or remove it with \"bulle clean %s\"", kept->name);
}

void kept_home_fail(const struct kept_home *kept, const char *path)
{
    die(STATUS_SETUP, "cannot use the kept home %s%s%s: %s%s", kept->path, *path ? " at " : "",
        path, errno == ELOOP ? "a symlink stands where a directory belongs" : strerror(errno),
        remedy(kept, errno));
}

static int check(const struct kept_home *kept, int result)
{
    if (result < 0)
        kept_home_fail(kept, "");
    return result;
}

/* Whole or not at all. */
static void write_file(const struct kept_home *kept, const char *name, const char *bytes,
                       size_t size)
{
    static const char draft[] = "draft";
    unlinkat(kept->directory, draft, 0);
    int file =
        check(kept, openat(kept->directory, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    for (size_t done = 0; done < size;)
        done += (size_t)check(kept, (int)write(file, bytes + done, size - done));
    check(kept, close(file));
    check(kept, renameat(kept->directory, draft, kept->directory, name));
}

static void read_earlier_list(struct kept_home *kept)
{
    struct stat status;
    int file = openat(kept->directory, list_name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0 && errno == ENOENT)
        return;
    check(kept, fstat(check(kept, file), &status));
    size_t size = status.st_size < LARGEST_LIST ? (size_t)status.st_size : 0;
    char *bytes = reserve(size + 1);
    kept->earlier_size = (size_t)check(kept, (int)read(file, bytes, size));
    kept->earlier = bytes;
    close(file);
}

/* Returns -1 if there is nowhere to keep a home. */
static int open_store(struct launch *launch)
{
    const struct root *state = launch_root(launch, BLOB_ROOT_STATE, true);
    errno = state->error;
    return state->descriptor < 0
               ? -1
               : beneath_open(state->descriptor, KEPT_HOMES, BLOB_CREATE_DIRECTORY);
}

/* `bulle clean` may remove the directory while we wait for its lock. */
static int open_locked(const struct kept_home *kept, int store)
{
    for (;;) {
        struct stat locked, named;
        int handle = check(kept, beneath_open(store, kept->name, BLOB_CREATE_DIRECTORY));
        int directory = check(kept, openat(handle, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        close(handle);
        /* Some network file systems have no locks, and the launch is sound without one. */
        flock(directory, LOCK_EX);
        check(kept, fstat(directory, &locked));
        if (fstatat(store, kept->name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
            identity_equal(identity_of(&named), identity_of(&locked)))
            return directory;
        close(directory);
    }
}

static void open_home(struct kept_home *kept)
{
    struct stat status;
    struct statvfs disk;
    kept->home = check(kept, beneath_open(kept->directory, "home", BLOB_CREATE_DIRECTORY));
    check(kept, fstat(kept->home, &status));
    errno = S_ISDIR(status.st_mode) ? EPERM : ENOTDIR;
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        kept_home_fail(kept, "");
    if ((status.st_mode & S_IRWXU) != S_IRWXU)
        check(kept, fchmodat(kept->directory, "home", S_IRWXU, 0));
    errno = ENOSPC;
    if (fstatvfs(kept->directory, &disk) == 0 && disk.f_blocks &&
        !(geteuid() ? disk.f_bavail : disk.f_bfree))
        kept_home_fail(kept, "");
}

void kept_home_open(struct launch *launch, struct kept_home *kept)
{
    struct blob_record first = blob_first(&launch->blob, BLOB_PRIVATE);
    const char *workspace = launch->roots[BLOB_ROOT_WORKSPACE].path;
    *kept = (struct kept_home){.directory = -1, .home = -1};
    kept_home_name(first.data, workspace, kept->name);
    int store = open_store(launch), error = errno;
    const char *state = launch->roots[BLOB_ROOT_STATE].path;
    if (!state)
        return;
    kept->path = make_path("%s/" KEPT_HOMES "/%s/home", state, kept->name);
    if (store < 0 && (error == EACCES || error == EROFS)) {
        if (first.kind == BLOB_PRIVATE_REQUIRED)
            die(STATUS_SETUP,
                "cannot keep a home in %s: %s; point XDG_STATE_HOME at a writable directory", state,
                strerror(error));
        say("warning: cannot keep a home in %s: %s; what the command writes in its home is lost "
            "when it ends, unless XDG_STATE_HOME names a writable directory",
            state, strerror(error));
        return;
    }
    errno = error;
    kept->directory = open_locked(kept, check(kept, store));
    close(store);
    open_home(kept);
    read_earlier_list(kept);
    if (!kept->earlier)
        write_file(kept, "workspace", workspace, strlen(workspace));
}

bool kept_home_made_earlier(const struct kept_home *kept, const char *path, bool is_directory)
{
    const char *as_bare = is_directory ? make_path("%s/", path) : path;
    for (size_t at = 0; at < kept->earlier_size; at += strlen(kept->earlier + at) + 1)
        if (strcmp(kept->earlier + at, path) == 0 || strcmp(kept->earlier + at, as_bare) == 0)
            return true;
    return false;
}

static bool is_needed(const struct kept_home *kept, const char *path)
{
    return path_list_has(kept->made, path) || path_list_has(kept->made, make_path("%s/", path));
}

/* Only a link, or a file or directory that is still empty, with the directories that this empties
 * and this launch does not need. */
static void remove_if_unused(const struct kept_home *kept, char *path)
{
    bool was_bare_directory = text_ends_with(path, "/");
    if (was_bare_directory)
        *strrchr(path, '/') = '\0';
    for (bool removed = true; removed && *path && !is_needed(kept, path);) {
        struct stat status;
        char *slash = strrchr(path, '/');
        const char *name = make_path("%s", slash ? slash + 1 : path);
        *(slash ? slash : path) = '\0';
        int parent = beneath_open(kept->home, path, 0);
        removed = fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                  (!was_bare_directory || S_ISDIR(status.st_mode)) &&
                  (!S_ISREG(status.st_mode) || !status.st_size) &&
                  unlinkat(parent, name, S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0) == 0;
        close(parent);
    }
}

static char *join(const struct path_list *list, size_t *size)
{
    *size = 0;
    for (const struct path_list *next = list; next; next = next->next)
        *size += strlen(next->path) + 1;
    char *bytes = reserve(*size + 1), *end = bytes;
    for (; list; list = list->next)
        end = stpcpy(end, list->path) + 1;
    return bytes;
}

/* An empty file that is left over would stand in for one that is no longer granted. Removing a
 * mount point takes the mount from a run that still has it, so then it stays on the list. */
void kept_home_finish(struct kept_home *kept, bool can_see_other_runs, int front)
{
    size_t size;

    if (kept->directory < 0)
        return;
    const char *list = join(kept->made, &size);
    if (!kept->earlier) {
        write_file(kept, list_name, list, size);
        return;
    }
    if (size == kept->earlier_size && memcmp(list, kept->earlier, size) == 0)
        return;
    bool is_alone =
        kept->earlier_size && can_see_other_runs && !kept_home_is_in_use(kept->name, front);
    for (size_t at = 0; at < kept->earlier_size; at += strlen(kept->earlier + at) + 1) {
        const char *path = kept->earlier + at;
        if (path_list_has(kept->made, path) || strstr(make_path("/%s/", path), "/../"))
            continue;
        if (is_alone)
            remove_if_unused(kept, make_path("%s", path));
        else
            path_list_add(&kept->made, path);
    }
    list = join(kept->made, &size);
    write_file(kept, list_name, list, size);
}
