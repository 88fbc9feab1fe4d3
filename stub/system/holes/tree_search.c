#include "stub/system/holes/tree_search.h"

#include "stub/blob/places.h"
#include "stub/system/files.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <time.h>

/* Only names may be skipped. A marker file would let one run exempt a directory from the next. */
static const char *const skipped_names[] = {
    ".git", ".mypy_cache", ".tox", ".venv", "__pycache__", "node_modules", "target", "venv", NULL};

/* Some file systems keep times to two seconds, so a change that recent could be followed unseen. */
enum { SETTLED_SECONDS = 3 };

struct directory {
    time_t changed;
    bool is_settled;
    text_list matches, below; /* names */
};

struct listing {
    struct tree_search *search;
    const char *path;
    struct directory *directory;
};

struct tree_search tree_search_start(struct arena *arena, const struct blob *blob)
{
    struct tree_search search = {.arena = arena};
    BLOB_EACH (hole, blob, BLOB_HOLES) {
        const char *at = hole.flags & BLOB_HOLE_DEEP ? hole.data : "";
        while ((at = strstr(at, "**/"))) {
            const char *name = text_until(arena, at += strlen("**/"), "/");
            if (!text_list_has(&search.names, name))
                LIST_PUSH(arena, &search.names, name);
        }
    }
    return search;
}

static const char *join(struct arena *arena, const char *directory, const char *name)
{
    size_t size = strlen(directory);
    char *path = arena_allocate(arena, size + strlen(name) + 2, 1);
    memcpy(path, directory, size);
    path[size] = '/';
    memcpy(path + size + 1, name, strlen(name));
    return path;
}

static bool is_wanted(const struct tree_search *search, const char *name)
{
    LIST_EACH (pattern, &search->names)
        if ((**pattern == *name || **pattern == '*') && places_match(*pattern, name))
            return true;
    return false;
}

static void note_entry(const char *name, unsigned type, void *context)
{
    const struct listing *listing = context;
    struct arena *arena = listing->search->arena;
    struct stat status;
    if (is_wanted(listing->search, name))
        LIST_PUSH(arena, &listing->directory->matches, text_duplicate(arena, name));
    bool is_directory = type == DT_DIR || (type == DT_UNKNOWN &&
                                           lstat(join(arena, listing->path, name), &status) == 0 &&
                                           S_ISDIR(status.st_mode));
    if (is_directory && !text_is_among(name, skipped_names))
        LIST_PUSH(arena, &listing->directory->below, text_duplicate(arena, name));
}

/* NULL, with errno set, if it cannot be read. */
static const struct directory *read_directory(struct tree_search *search, const char *path)
{
    struct stat status;
    struct directory *directory =
        table_value(search->arena, &search->directories, path, sizeof *directory);
    const char *name = *path ? path : "/";
    if (directory->is_settled && lstat(name, &status) == 0 && status.st_ctime == directory->changed)
        return directory;
    *directory = (struct directory){0};
    if (!files_list_types(name, &status, note_entry, &(struct listing){search, path, directory}))
        return NULL;
    directory->changed = status.st_ctime;
    directory->is_settled = time(NULL) - status.st_ctime >= SETTLED_SECONDS;
    return directory;
}

const struct tree_result *tree_search_run(struct tree_search *search, const char *top)
{
    struct arena *arena = search->arena;
    struct tree_result *result = table_find(&search->trees, top, strlen(top));
    if (result)
        return result;
    top = text_duplicate(arena, top);
    result = table_value(arena, &search->trees, top, sizeof *result);
    text_list waiting = {0};
    LIST_PUSH(arena, &waiting, top);
    while (waiting.count) {
        const char *path = waiting.items[--waiting.count];
        const struct directory *directory = read_directory(search, path);
        int error = errno;
        if (!directory && error != ENOENT && error != ENOTDIR)
            LIST_PUSH(arena, &result->failures, (struct tree_failure){path, error});
        if (!directory)
            continue;
        LIST_EACH (name, &directory->matches)
            LIST_PUSH(arena, &result->paths, join(arena, path, *name) + strlen(top) + 1);
        LIST_EACH (name, &directory->below)
            LIST_PUSH(arena, &waiting, join(arena, path, *name));
    }
    return result;
}

void tree_search_begin_pass(struct tree_search *search)
{
    search->trees = (struct table){0};
}
