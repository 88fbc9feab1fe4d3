#include "stub/system/removal/remove.h"

#include "stub/blob/format.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each level holds a descriptor, so what lies deeper is moved to the top and taken from there. */
enum { DEEPEST = 64 };

struct removal {
    void (*tick)(void *context);
    void *context;
    int top;
    unsigned moved;
};

static bool remove_at(struct removal *removal, int parent, const char *name, int depth);

static bool move_to_top(struct removal *removal, int parent, const char *name)
{
    char other[32];
    do
        format(other, sizeof other, ".deep-%u", ++removal->moved);
    while (faccessat(removal->top, other, F_OK, AT_SYMLINK_NOFOLLOW) == 0);
    return renameat(parent, name, removal->top, other) == 0;
}

static bool empty(struct removal *removal, DIR *stream, int depth)
{
    unsigned moved;
    do {
        moved = removal->moved;
        rewinddir(stream);
        for (const struct dirent *entry; (entry = readdir(stream));)
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
                !remove_at(removal, dirfd(stream), entry->d_name, depth + 1))
                return false;
    } while (!depth && moved != removal->moved);
    return true;
}

static bool remove_at(struct removal *removal, int parent, const char *name, int depth)
{
    if (removal->tick)
        removal->tick(removal->context);
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT ||
        unlinkat(parent, name, AT_REMOVEDIR) == 0)
        return true;
    /* Go's module cache, for one, makes its directories read-only. The C library may go through
     * /proc for this, so its ENOENT does not mean that the directory has gone. */
    fchmodat(parent, name, 0700, AT_SYMLINK_NOFOLLOW);
    if (depth == DEEPEST)
        return move_to_top(removal, parent, name) || errno == ENOENT;
    int directory = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *stream = directory < 0 ? NULL : fdopendir(directory);
    if (!stream)
        return errno == ENOENT;
    removal->top = depth ? removal->top : directory;
    bool is_emptied = empty(removal, stream, depth);
    closedir(stream);
    return is_emptied && unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool remove_tree(int parent, const char *name, void (*tick)(void *context), void *context)
{
    return remove_at(&(struct removal){tick, .context = context}, parent, name, 0);
}
