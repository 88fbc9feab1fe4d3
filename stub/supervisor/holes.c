/* Cuts holes in the grants, which Landlock cannot do: a read-only or an empty mount goes over each.
 *
 * A hole only takes rights away, so unlike a grant it is looked up now, through symlinks. What
 * leads to it must then stay put, or the command could move it aside and make a new file in its
 * place. */
#include "stub/places.h"
#include "stub/supervisor/mounts.h"
#include "stub/supervisor/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

enum { REMEMBERED_PINS = 32 };

struct cutter {
    struct identities writable, pinned;
    struct path_list *to_hide;
    unsigned kind, flags; /* of the hole in hand */
    int links_left;
};

/* A real directory, "" for the root, and what is left to walk from it. */
struct position {
    const char *directory, *rest;
    bool writable;
};

static bool walk(struct cutter *cutter, struct position at);

void path_list_add(struct path_list **list, const char *path)
{
    struct path_list *first = reserve(sizeof *first);
    *first = (struct path_list){path, *list};
    *list = first;
}

static bool includes(const struct identities *set, const struct stat *status)
{
    for (size_t i = 0; i < set->count; i++)
        if (identity_equal(set->files[i], identity_of(status)))
            return true;
    return false;
}

static void include(struct identities *set, const struct stat *status)
{
    set->files[set->count++] = identity_of(status);
}

/* A directory cannot be renamed while it is a mount point anywhere in the namespace. Mounting it on
 * itself would break renames into and out of it, so it becomes one out of sight instead: it is put
 * on /dev, and /dev is put back on top of it. */
static void pin_directory(struct cutter *cutter, const char *path, const struct stat *status)
{
    if (includes(&cutter->pinned, status))
        return;
    if (cutter->pinned.count < REMEMBERED_PINS)
        include(&cutter->pinned, status);
    int cover = mounts_clone(AT_FDCWD, "/dev", 0);
    mounts_attach(mounts_clone(AT_FDCWD, path, MOUNT_READ_ONLY), "/dev", 0);
    mounts_attach(cover, "/dev", 0);
}

static void protect(const char *path)
{
    mounts_attach(mounts_clone(AT_FDCWD, path, MOUNT_READ_ONLY), path, 0);
}

/* A device on a nodev mount cannot be opened, and git does not list one as a new file. */
static void hide(const char *path)
{
    struct stat status;
    unsigned attributes = MOUNT_READ_ONLY | MOUNT_NO_DEVICES | MOUNT_NO_EXEC;
    if (lstat(path, &status) < 0) {
        /* It was found a moment ago, so it is inside a directory that has been hidden since. */
        must(errno == ENOENT ? 0 : -1, make_path("hide %s", path));
        return;
    }
    mounts_attach(S_ISDIR(status.st_mode)
                      ? mounts_create("tmpfs", (const char *const[]){"mode", "0", NULL}, attributes)
                      : mounts_clone(AT_FDCWD, "/dev/null", attributes),
                  path, 0);
}

static bool follow(struct cutter *cutter, struct position at, const char *target)
{
    if (--cutter->links_left < 0)
        return false;
    return walk(cutter, (struct position){*target == '/' ? "" : at.directory,
                                          make_path("%s/%s", target, at.rest),
                                          at.writable && *target != '/'});
}

/* In a linked worktree or a submodule, .git is a file that names the real one. */
static void follow_git_pointer(struct cutter *cutter, struct position at, const char *path)
{
    char text[BLOB_PATH_SIZE];
    must(machine_read(AT_FDCWD, path, text, sizeof text) ? 0 : -1, make_path("read %s", path));
    if (strncmp(text, "gitdir: ", 8) != 0)
        return;
    text[strcspn(text, "\r\n")] = '\0';
    cutter->flags = 0;
    follow(cutter, at, text + 8);
}

static void cut(struct cutter *cutter, struct position at, const char *path,
                const struct stat *status)
{
    if (cutter->kind == BLOB_HIDE)
        path_list_add(&cutter->to_hide, path);
    else
        protect(path);
    if (cutter->flags & BLOB_HOLE_GIT && S_ISREG(status->st_mode))
        follow_git_pointer(cutter, at, path);
}

/* A file where a directory was expected, as .git is in a worktree, must not be swapped for one. A
 * glob meets unrelated files all the time, and leaves them alone. */
static bool must_stay_a_file(const struct cutter *cutter, const struct stat *status)
{
    return S_ISREG(status->st_mode) && cutter->kind == BLOB_PROTECT &&
           !(cutter->flags & BLOB_HOLE_GLOB);
}

/* After a refused look into the directory: whether it will be shut to the command too. Landlock
 * does not cover chmod, so one run could shut a directory to make us miss a hole, and the next open
 * it again. Its owner cannot be told in a user namespace, so we try what only an owner may do: set
 * its time, to what it is. */
static bool stays_shut(struct position at)
{
    struct stat status;
    const char *directory = *at.directory ? at.directory : "/";
    if (errno != EACCES)
        return false;
    if (!at.writable && lstat(directory, &status) == 0 &&
        utimensat(AT_FDCWD, directory, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, status.st_mtim},
                  0) < 0 &&
        (errno == EPERM || errno == EROFS))
        return true;
    die(STATUS_SETUP, "cannot look for a protected or hidden path in %s; chmod u+rx it", directory);
}

static bool enter(struct cutter *cutter, struct position at, const char *name)
{
    struct stat status;
    char target[BLOB_PATH_SIZE] = {0};
    const char *path = make_path("%s/%s", at.directory, name);
    if (lstat(path, &status) < 0) {
        must(errno == ENOENT || errno == ENAMETOOLONG || stays_shut(at) ? 0 : -1,
             make_path("examine %s", path));
        return false;
    }
    if (!*at.rest && !S_ISLNK(status.st_mode)) {
        cut(cutter, at, path, &status);
        return true;
    }
    if (at.writable && S_ISDIR(status.st_mode))
        pin_directory(cutter, path, &status);
    else if (S_ISLNK(status.st_mode) ? at.writable : must_stay_a_file(cutter, &status))
        protect(path);
    if (S_ISLNK(status.st_mode))
        return must(readlink(path, target, sizeof target - 1), "read a symlink") &&
               follow(cutter, at, target);
    return S_ISDIR(status.st_mode) && walk(cutter, (struct position){path, at.rest, at.writable});
}

struct matching {
    struct cutter *cutter;
    struct position at;
    const char *pattern;
    bool found;
};

static void enter_if_matching(const char *name, void *context)
{
    struct matching *matching = context;
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
        places_match(matching->pattern, name)) {
        matching->cutter->links_left = PLACES_MOST_LINKS;
        matching->found |= enter(matching->cutter, matching->at, name);
    }
}

static bool walk(struct cutter *cutter, struct position at)
{
    struct stat status;
    const char *here = *at.directory ? at.directory : "/";
    char *name = make_path("%s", at.rest + strspn(at.rest, "/")), *end = name + strcspn(name, "/");
    at.rest = end + strspn(end, "/");
    *end = '\0';
    must(lstat(here, &status), "examine a directory");
    at.writable |= includes(&cutter->writable, &status);
    if (!*name) {
        if (!*at.directory)
            die(STATUS_POLICY, "a protected or hidden path leads to /");
        cut(cutter, at, here, &status);
        return true;
    }
    if (!strcmp(name, "..") && *at.directory) {
        char *parent = make_path("%s", at.directory);
        *strrchr(parent, '/') = '\0';
        at.directory = parent;
    }
    if (!strcmp(name, "..") || !strcmp(name, "."))
        return walk(cutter, at);
    if (!(cutter->flags & BLOB_HOLE_GLOB) || !strchr(name, '*'))
        return enter(cutter, at, name);
    struct matching matching = {cutter, at, name, false};
    if (!machine_list(here, enter_if_matching, &matching) && !stays_shut(at))
        must(-1, make_path("list %s", here));
    return matching.found;
}

void holes_prepare(struct launch *launch)
{
    BLOB_EACH (hole, &launch->blob, BLOB_HOLES)
        launch_root(launch, hole.root, false);
}

/* Hiding comes last, since the way to one hole may lead through another. */
void holes_cut(struct launch *launch, bool may_be_missing)
{
    struct identity pins[REMEMBERED_PINS];
    struct cutter cutter = {launch->writable, .pinned = {pins, 0}};
    BLOB_EACH (hole, &launch->blob, BLOB_HOLES) {
        const char *path = launch_path(launch, &hole);
        cutter.kind = hole.kind;
        cutter.flags = hole.flags;
        cutter.links_left = PLACES_MOST_LINKS;
        if (!(path && walk(&cutter, (struct position){"", path, false})) &&
            !(hole.flags & BLOB_SKIP_MISSING) && !may_be_missing)
            die(STATUS_POLICY, "cannot %s %s, which is missing; create it, or mark it with ?",
                hole.kind == BLOB_HIDE ? "hide" : "protect", path ? path : hole.data);
    }
    for (const struct path_list *next = cutter.to_hide; next; next = next->next)
        hide(next->path);
}
