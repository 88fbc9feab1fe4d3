#include "stub/supervisor/mount_points.h"

#include "stub/blob/places.h"
#include "stub/supervisor/mounts.h"
#include "stub/system/beneath.h"

#include <errno.h>
#include <stdio.h>

/* One name in an open directory, on the way to `path`. */
struct spot {
    const struct ground *ground;
    const char *path;
    int parent;
    const char *name;
};

static int check(const struct spot *spot, long result)
{
    if (result < 0 && spot->ground->kept)
        kept_home_fail(spot->ground->kept, spot->path);
    if (result < 0)
        die(STATUS_SETUP, "cannot show %s in the private view: %s", spot->path, strerror(errno));
    return (int)result;
}

static const char *in_kept_home(const struct spot *spot)
{
    const char *above = spot->ground->kept_path;
    return make_path("%s%s%s", above, *above ? "/" : "",
                     places_below(spot->ground->path, spot->path));
}

/* What an earlier command put there is kept under another name. What we made ourselves just goes.
 */
static void clear(const struct spot *spot, const struct stat *status, bool is_last)
{
    struct kept_home *kept = spot->ground->kept;
    errno = EEXIST;
    check(spot, kept ? 0 : -1);
    if (is_last && kept_home_made_earlier(kept, in_kept_home(spot), S_ISDIR(status->st_mode)) &&
        (!S_ISREG(status->st_mode) || !status->st_size) &&
        unlinkat(spot->parent, spot->name, S_ISDIR(status->st_mode) ? AT_REMOVEDIR : 0) == 0)
        return;
    const char *aside;
    unsigned number = 0;
    struct stat other;
    do
        aside = make_path("%s.moved-%u", spot->name, ++number);
    while (fstatat(spot->parent, aside, &other, AT_SYMLINK_NOFOLLOW) == 0);
    check(spot, renameat(spot->parent, spot->name, spot->parent, aside));
    say("note: in the kept home, %s was in the way of %s, and is now %s", spot->name, spot->path,
        aside);
}

static int make(const struct spot *spot, mode_t type)
{
    return type == S_IFDIR ? mkdirat(spot->parent, spot->name, spot->ground->kept ? 0700 : 0755)
                           : mknodat(spot->parent, spot->name, S_IFREG | 0600, 0);
}

/* Sees to it that the name is a directory that can be passed, or a file to mount on. */
static void ensure(const struct spot *spot, mode_t type, bool is_last)
{
    struct stat status;
    if (spot->ground->is_hosts)
        return;
    /* In a fresh directory it is usually missing, and in a kept one usually there. */
    if (!spot->ground->kept && (make(spot, type) == 0 || check(spot, errno == EEXIST ? 1 : -1)))
        return;
    if (fstatat(spot->parent, spot->name, &status, AT_SYMLINK_NOFOLLOW) < 0) {
        check(spot, make(spot, type));
    } else if ((status.st_mode & S_IFMT) != type) {
        clear(spot, &status, is_last);
        check(spot, make(spot, type));
    } else if (type == S_IFDIR && !(status.st_mode & S_IXUSR)) {
        int directory = check(spot, openat(spot->parent, spot->name,
                                           O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
        check(spot, fchmod(directory, (status.st_mode & 0777) | S_IRWXU));
        close(directory);
    }
}

static void leave(const struct spot *spot)
{
    if (spot->parent != spot->ground->directory)
        close(spot->parent);
}

/* Opens the directory that holds the path, making what is missing. */
static struct spot reach(const struct ground *ground, const char *path)
{
    char *rest = make_path("%s", places_below(ground->path, path)), *last = strrchr(rest, '/');
    struct spot spot = {ground, path, ground->directory, rest};
    if (last && !ground->kept) {
        *last = '\0';
        int parent = beneath_open(ground->directory, rest, 0);
        if (parent >= 0)
            return (struct spot){ground, path, parent, last + 1};
        *last = '/';
    }
    for (char *slash; (slash = strchr(spot.name, '/')); spot.name = slash + 1) {
        *slash = '\0';
        ensure(&spot, S_IFDIR, false);
        int next = check(&spot, openat(spot.parent, spot.name, O_ROOT | O_NOFOLLOW));
        leave(&spot);
        spot.parent = next;
    }
    return spot;
}

static void finish(const struct spot *spot, bool is_bare_directory)
{
    if (spot->ground->kept && *spot->name)
        path_list_add(&spot->ground->kept->made,
                      make_path("%s%s", in_kept_home(spot), is_bare_directory ? "/" : ""));
    leave(spot);
}

void mount_points_attach(const struct ground *ground, const char *path, int mount)
{
    struct stat status;
    struct spot spot = reach(ground, path);
    check(&spot, fstat(mount, &status));
    if (*spot.name)
        ensure(&spot, S_ISDIR(status.st_mode) ? S_IFDIR : S_IFREG, true);
    check(&spot,
          syscall(KERNEL_MOVE_MOUNT, mount, "", spot.parent, spot.name,
                  KERNEL_MOVE_FROM_DESCRIPTOR | (*spot.name ? 0 : KERNEL_MOVE_TO_DESCRIPTOR)));
    finish(&spot, false);
}

void mount_points_make_directory(const struct ground *ground, const char *path)
{
    struct spot spot = reach(ground, path);
    if (*spot.name)
        ensure(&spot, S_IFDIR, true);
    finish(&spot, true);
}

void mount_points_make_link(const struct ground *ground, const char *path, const char *target)
{
    char existing[BLOB_PATH_SIZE];
    struct stat status;
    struct spot spot = reach(ground, path);
    if (symlinkat(target, spot.parent, spot.name) < 0) {
        check(&spot,
              errno == EEXIST ? fstatat(spot.parent, spot.name, &status, AT_SYMLINK_NOFOLLOW) : -1);
        ssize_t size = readlinkat(spot.parent, spot.name, existing, sizeof existing);
        if (size != (ssize_t)strlen(target) || memcmp(existing, target, (size_t)size) != 0) {
            clear(&spot, &status, true);
            check(&spot, symlinkat(target, spot.parent, spot.name));
        }
    }
    finish(&spot, false);
}
