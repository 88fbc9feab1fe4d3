#include "compiler/bulle/scratch/lfs.h"

#include "compiler/bulle/scratch/files.h"
#include "compiler/bulle/scratch/git.h"
#include "compiler/host/write.h"
#include "stub/blob/sha256.h"
#include "stub/system/status.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* A pointer is a blob of under 1024 bytes that has this, and then the object's name. */
static const char pointer_mark[] = "/spec/v1\n", name_mark[] = "\noid sha256:";

text_list lfs_find_names(struct arena *arena, const struct buffer *blobs)
{
    text_list names = {0};
    const char *at = buffer_text(blobs), *end = at + blobs->size;
    while ((at = memmem(at, (size_t)(end - at), pointer_mark, strlen(pointer_mark)))) {
        at += strlen(pointer_mark) - 1;
        const char *line = strstr(text_copy(arena, at, strnlen(at, 1024)), name_mark);
        const char *name = line ? line + strlen(name_mark) : "";
        if (strspn(name, "0123456789abcdef") == SHA256_HEX_SIZE - 1)
            LIST_PUSH(arena, &names, text_copy(arena, name, SHA256_HEX_SIZE - 1));
    }
    text_list_sort(&names);
    return names;
}

static bool list_needed(const struct scratch *scratch, const char *commit, const char *limit,
                        text_list *names)
{
    const struct buffer *objects =
        git_output(scratch, GIT_IN_ORIGIN,
                   TEXTS("rev-list", "--objects", "--no-object-names", "--missing=allow-any",
                         "--filter=blob:limit=1024", commit, limit));
    const struct buffer *blobs =
        objects
            ? git_filter(scratch, GIT_IN_ORIGIN, TEXTS("cat-file", "--batch", "--buffer"), objects)
            : NULL;
    *names = blobs ? lfs_find_names(scratch->host->arena, blobs) : (text_list){0};
    return blobs != NULL;
}

static const char *origin_storage(const struct scratch *scratch, const char *git)
{
    const char *moved = git_ask(scratch, GIT_IN_ORIGIN, TEXTS("config", "--path", "lfs.storage"));
    return moved ? path_join(scratch->host->arena, git, *moved ? moved : "lfs") : NULL;
}

static const char *object_path(struct arena *arena, const char *storage, const char *name)
{
    return text_format(arena, "%s/objects/%.2s/%.2s/%s", storage, name, name + 2, name);
}

static bool has_digest(const char *path, size_t size, const char *name)
{
    char digest[SHA256_HEX_SIZE];
    return file_digest(AT_FDCWD, path, size, digest) && text_equal(digest, name);
}

/* What comes from the clone is checked against its name, since git-lfs trusts what it has stored.
 */
static bool copy_object(struct scratch *scratch, const char *from, const char *storage,
                        const char *name, bool is_for_origin)
{
    struct host *host = scratch->host;
    struct stat status;
    const char *to = object_path(host->arena, storage, name),
               *draft = text_format(host->arena, "%s/bulle-%s", storage, scratch->id);
    if (!write_directories(host, path_parent(host->arena, to)))
        return false;
    unlink(draft);
    int source = file_open(AT_FDCWD, from);
    int copy = source >= 0 && fstat(source, &status) == 0
                   ? file_create(AT_FDCWD, draft, status.st_mode & 0666)
                   : -1;
    uint64_t size = copy < 0 ? 0 : (uint64_t)status.st_size;
    bool copied = copy >= 0 &&
                  file_copy((struct file_range){source, 0}, (struct file_range){copy, 0}, &size,
                            true, &scratch->progress) &&
                  (!is_for_origin || fsync(copy) == 0);
    bool is_good =
        file_close(source, file_close(copy, copied)) || scratch_fail(scratch, "copy", from, "");
    if (is_good && is_for_origin && !has_digest(draft, (size_t)size, name))
        is_good = scratch_refuse(scratch, "the LFS object %s is damaged", from);
    is_good = is_good && ((rename(draft, to) == 0 &&
                           (!is_for_origin || file_sync(AT_FDCWD, path_parent(host->arena, to)))) ||
                          scratch_fail(scratch, "write", to, ""));
    unlink(draft);
    return is_good;
}

bool lfs_copy_to_clone(struct scratch *scratch, const char *git)
{
    struct arena *arena = scratch->host->arena;
    const char *ours = path_join(arena, scratch->clone, ".git/lfs"),
               *theirs = origin_storage(scratch, git);
    text_list names = {0};
    if (!theirs || !*scratch->base.commit || access(theirs, F_OK) < 0)
        return theirs != NULL;
    bool copied =
        git_make_tools(scratch) && list_needed(scratch, scratch->base.commit, "--no-walk", &names);
    git_remove_tools(scratch);
    scratch_begin_step(scratch, "copying the LFS objects of", scratch->origin);
    LIST_EACH (name, &names)
        if (copied && access(object_path(arena, theirs, *name), R_OK) == 0)
            copied = copy_object(scratch, object_path(arena, theirs, *name), ours, *name, false);
    return copied;
}

/* One that neither side has is on a server, if the pointer came from there. */
static bool bring_object(struct scratch *scratch, const char *ours, const char *theirs,
                         const char *name)
{
    struct arena *arena = scratch->host->arena;
    if (access(object_path(arena, theirs, name), F_OK) == 0)
        return true;
    if (access(object_path(arena, ours, name), F_OK) == 0 || errno != ENOENT)
        return copy_object(scratch, object_path(arena, ours, name), theirs, name, true);
    report_warning(
        scratch->host->report, NOWHERE,
        "a commit points to the LFS object %s, which neither the scratch nor the origin has", name);
    return true;
}

bool lfs_copy_to_origin(struct scratch *scratch, const char *commit, const char *known)
{
    struct arena *arena = scratch->host->arena;
    const char *ours = path_join(arena, scratch->clone, ".git/lfs");
    text_list names;
    if (access(ours, F_OK) < 0 && errno == ENOENT)
        return true;
    const char *git = git_line(scratch, GIT_IN_ORIGIN, TEXTS("rev-parse", "--git-common-dir")),
               *theirs =
                   git ? origin_storage(scratch, path_join(arena, scratch->origin, git)) : NULL;
    if (!theirs ||
        !list_needed(scratch, commit, *known ? text_concat(arena, "^", known) : NULL, &names))
        return false;
    scratch_begin_step(scratch, "copying the LFS objects of", scratch->clone);
    LIST_EACH (name, &names)
        if (!bring_object(scratch, ours, theirs, *name))
            return false;
    return true;
}

const char *lfs_clone_url(const struct scratch *scratch)
{
    struct buffer url = {.arena = scratch->host->arena};
    if (access(path_join(url.arena, scratch->clone, ".git/lfs/objects"), F_OK) < 0)
        return NULL;
    buffer_format(&url, "file://");
    for (const unsigned char *at = (const unsigned char *)scratch->clone; *at; at++)
        buffer_format(&url, isalnum(*at) || strchr("/.-_", *at) ? "%c" : "%%%02X", *at);
    return buffer_text(&url);
}
