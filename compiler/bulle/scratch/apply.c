/* Applies a patch to the origin's files. git apply removes every file that it will change before it
 * writes any, and its check overlooks some reasons why it then cannot. */
#include "compiler/bulle/scratch/scratch.h"
#include "compiler/host/write.h"
#include "stub/system/beneath.h"
#include "stub/system/status.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

bool scratch_list_changes(const struct scratch *scratch, const char *tree,
                          struct scratch_changes *changes)
{
    struct arena *arena = scratch->host->arena;
    const struct buffer *listing =
        scratch_git(scratch, GIT_IN_CLONE,
                    TEXTS("diff-tree", "-r", "-z", "--name-status", scratch->base_tree, tree));
    *changes = (struct scratch_changes){0};
    /* Each is a letter, and then a path. */
    text_list items = scratch_git_items(arena, listing);
    for (size_t i = 0; i + 1 < items.count; i += 2) {
        LIST_PUSH(arena, text_equal(items.items[i], "A") ? &changes->added : &changes->replaced,
                  items.items[i + 1]);
        if (text_equal(items.items[i], "D"))
            table_add(arena, &changes->deleted, items.items[i + 1]);
    }
    return listing != NULL;
}

static enum host_kind kind_in_origin(const struct scratch *scratch, const char *path)
{
    return host_examine(scratch->host, path_join(scratch->host->arena, scratch->origin, path))
        ->kind;
}

/* A directory goes with the last of its files. */
static bool goes_away(const struct scratch *scratch, const struct scratch_changes *changes,
                      const char *path)
{
    struct host *host = scratch->host;
    if (kind_in_origin(scratch, path) != HOST_DIRECTORY)
        return table_find(&changes->deleted, path, strlen(path)) != NULL;
    text_list names = host_list(host, path_join(host->arena, scratch->origin, path));
    LIST_EACH (name, &names)
        if (!goes_away(scratch, changes, path_join(host->arena, path, *name)))
            return false;
    return names.count > 0;
}

/* The path itself or the nearest thing above it that exists, unless that is a directory above. */
static const char *obstacle_to(const struct scratch *scratch, const char *path)
{
    const char *obstacle = NULL;
    for (const char *at = path; *at; at = path_parent(scratch->host->arena, at))
        if (host_exists(kind_in_origin(scratch, at)) &&
            (at == path || kind_in_origin(scratch, at) != HOST_DIRECTORY))
            obstacle = at;
    return obstacle;
}

bool scratch_would_clash(const struct scratch *scratch, const struct scratch_changes *changes)
{
    struct host *host = scratch->host;
    host_forget_files(host);
    LIST_EACH (path, &changes->added) {
        const char *obstacle = obstacle_to(scratch, *path);
        bool is_empty = obstacle && kind_in_origin(scratch, obstacle) == HOST_DIRECTORY &&
                        !host_list(host, path_join(host->arena, scratch->origin, obstacle)).count;
        if (obstacle && !is_empty && !goes_away(scratch, changes, obstacle)) {
            report_note(host->report, "the origin's %s is in the way of the scratch's %s", obstacle,
                        *path);
            return true;
        }
    }
    return false;
}

static bool copy_all(const struct scratch *scratch, const text_list *paths, const char *from,
                     const char *to)
{
    struct arena *arena = scratch->host->arena;
    int top = open(to, O_NAME_ONLY);
    bool whole = true;
    LIST_EACH (path, paths)
        if (!scratch_copy(arena, path_join(arena, from, *path), top, *path))
            whole = report_failure(scratch->host->report, STATUS_SETUP, NOWHERE,
                                   "cannot copy %s to %s: %s", *path, to, strerror(errno));
    close(top);
    return whole;
}

static bool is_same(struct host *host, const char *path, const char *copy)
{
    const struct host_file *a = host_examine(host, path), *b = host_examine(host, copy);
    struct source one, other;
    if (a->kind != b->kind || a->executable != b->executable)
        return false;
    if (a->kind != HOST_FILE)
        return a->kind != HOST_LINK || text_equal(a->target, b->target);
    return !host_read(host, path, HOST_LARGEST_TEXT, &one) &&
           !host_read(host, copy, HOST_LARGEST_TEXT, &other) && one.size == other.size &&
           memcmp(one.text, other.text, one.size) == 0;
}

/* The scratch's host remembers the origin as it was. Only what differs now is put back, since a
 * directory that refused git will refuse us. */
static bool restore(const struct scratch *scratch, const struct scratch_changes *changes,
                    const char *saved)
{
    struct host *host = scratch->host;
    struct host now = host_start(host->report, host->environment);
    text_list touched = {0};
    int top = open(scratch->origin, O_NAME_ONLY);
    LIST_EACH (path, &changes->added)
        for (const char *at = *path;
             *at && (at == *path || !host_exists(kind_in_origin(scratch, at)));
             at = path_parent(host->arena, at))
            scratch_unlink(host->arena, top, at);
    close(top);
    LIST_EACH (path, &changes->replaced)
        if (!is_same(&now, path_join(host->arena, scratch->origin, *path),
                     path_join(host->arena, saved, *path)))
            LIST_PUSH(host->arena, &touched, *path);
    return copy_all(scratch, &touched, saved, scratch->origin);
}

/* git makes each file anew, and knows only whether it is executable. A private one must stay so. */
static void keep_mode(const char *path, const char *saved)
{
    struct stat before, now;
    if (lstat(saved, &before) < 0 || lstat(path, &now) < 0 || !S_ISREG(before.st_mode) ||
        !S_ISREG(now.st_mode))
        return;
    mode_t mode = before.st_mode & 0777;
    if ((mode ^ now.st_mode) & S_IXUSR)
        mode = now.st_mode & S_IXUSR ? mode | (mode & 0444) >> 2 : mode & 0666;
    chmod(path, mode);
}

bool scratch_apply(const struct scratch *scratch, const struct scratch_changes *changes,
                   const char *patch)
{
    struct host *host = scratch->host;

    const char *saved = NULL;
    /* An earlier one is from a pull that was cut short, and may be all that is left of a file. */
    for (unsigned number = 1; !saved || host_exists(host_examine(host, saved)->kind); number++)
        saved = scratch_file(scratch, text_format(host->arena, ".saved-%u", number));
    if (!write_directories(host, saved))
        return false;
    bool copied = copy_all(scratch, &changes->replaced, scratch->origin, saved);
    bool applied =
        copied && scratch_git(scratch, GIT_IN_ORIGIN, TEXTS("apply", "--whitespace=nowarn", patch));
    if (copied && !applied && !restore(scratch, changes, saved))
        return report_hint(host->report, "your files, as they were, are in %s", saved);
    for (size_t i = 0; applied && i < changes->replaced.count; i++)
        keep_mode(path_join(host->arena, scratch->origin, changes->replaced.items[i]),
                  path_join(host->arena, saved, changes->replaced.items[i]));
    write_remove_tree(host, saved);
    return applied;
}
