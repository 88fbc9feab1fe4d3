#include "stub/system/holes/tree_search.h"

#include "stub/blob/places.h"
#include "stub/system/beneath.h"
#include "stub/system/containers/path.h"
#include "stub/system/files.h"
#include "stub/system/holes/workers.h"
#include "stub/system/identity.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Only names may be skipped. A marker file would let one run exempt a directory from the next. */
static const char *const skipped_names[] = {
    ".git", ".mypy_cache", ".tox", ".venv", "__pycache__", "node_modules", "target", "venv", NULL};

/* Some file systems keep times to two seconds, so a change that recent could be followed unseen. */
enum { SETTLED_SECONDS = 3 };

struct directory {
    const char *path; /* from the top, which itself is "" */
    int error;        /* why it could not be read, or 0 */
    struct identity identity;
    time_t changed;
    bool is_settled;
    text_list matches; /* paths from the top */
    LIST(struct directory *) below;
};

/* The directories at one depth. Each is read by one thread, which changes nothing else. */
struct level {
    const struct tree_search *search;
    int top;
    time_t started;
    LIST(struct directory *) directories;
};

struct listing {
    const struct level *level;
    struct arena *arena;
    struct directory *directory;
    struct table earlier; /* what was below it in the last pass, by name */
};

static void add_name(struct tree_search *search, const char *pattern)
{
    if (!text_list_has(&search->names, pattern))
        LIST_PUSH(search->arena, &search->names, pattern);
    if (*pattern == '*')
        memset(search->first_bytes, true, sizeof search->first_bytes);
    search->first_bytes[(uint8_t)*pattern] = true;
}

struct tree_search tree_search_start(struct arena *arena, const struct blob *blob)
{
    struct tree_search search = {.arena = arena};
    BLOB_EACH (hole, blob, BLOB_HOLES) {
        const char *at = hole.flags & BLOB_HOLE_DEEP ? hole.data : "";
        while ((at = strstr(at, "**/")))
            add_name(&search, text_until(arena, at += strlen("**/"), "/"));
    }
    return search;
}

static bool is_wanted(const struct tree_search *search, const char *name)
{
    if (!search->first_bytes[(uint8_t)*name])
        return false;
    LIST_EACH (pattern, &search->names)
        if (places_match(*pattern, name))
            return true;
    return false;
}

static const char *path_of(const struct listing *listing, const char *name)
{
    return path_join(listing->arena, listing->directory->path,
                     text_duplicate(listing->arena, name));
}

static bool is_directory(const struct listing *listing, const char *name, unsigned type)
{
    struct stat status;
    if (type != DT_UNKNOWN)
        return type == DT_DIR;
    return fstatat(listing->level->top, path_of(listing, name), &status, AT_SYMLINK_NOFOLLOW) ==
               0 &&
           S_ISDIR(status.st_mode);
}

static void note_entry(const char *name, unsigned type, void *context)
{
    const struct listing *listing = context;
    if (is_wanted(listing->level->search, name))
        LIST_PUSH(listing->arena, &listing->directory->matches, path_of(listing, name));
    if (!is_directory(listing, name, type) || text_is_among(name, skipped_names))
        return;
    struct directory *below = table_find(&listing->earlier, name, strlen(name));
    if (!below) {
        below = ARENA_NEW(listing->arena, struct directory);
        below->path = path_of(listing, name);
    }
    LIST_PUSH(listing->arena, &listing->directory->below, below);
}

static const char *name_to_open(const struct directory *directory)
{
    return *directory->path ? directory->path : ".";
}

/* Moving a directory leaves the times of those inside it alone, so the time is not enough. */
static bool is_unchanged(const struct level *level, const struct directory *directory)
{
    struct stat status;
    return directory->is_settled &&
           fstatat(level->top, name_to_open(directory), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           status.st_ctime == directory->changed &&
           identity_equal(identity_of(&status), directory->identity);
}

static void read_directory(struct arena *arena, size_t number, void *context)
{
    const struct level *level = context;
    struct directory *directory = level->directories.items[number];
    if (is_unchanged(level, directory))
        return;
    struct listing listing = {level, arena, .directory = directory};
    LIST_EACH (below, &directory->below) {
        const char *name = path_name((*below)->path);
        *table_enter(arena, &listing.earlier, name, strlen(name)) = *below;
    }
    struct stat status;
    *directory = (struct directory){.path = directory->path};
    if (!files_list_at(level->top, name_to_open(directory), &status, note_entry, &listing)) {
        *directory = (struct directory){directory->path, .error = errno};
        return;
    }
    directory->identity = identity_of(&status);
    directory->changed = status.st_ctime;
    directory->is_settled = level->started - status.st_ctime >= SETTLED_SECONDS;
}

static void add_failure(struct arena *arena, struct tree_result *result, const char *path,
                        int error)
{
    if (error != ENOENT && error != ENOTDIR)
        LIST_PUSH(arena, &result->failures, (struct tree_failure){path, error});
}

/* Returns the level below. */
static struct level read_level(struct level *level, const char *top, struct tree_result *result)
{
    struct arena *arena = level->search->arena;
    struct level next = {level->search, level->top, .started = level->started};
    workers_run(arena, level->directories.count, read_directory, level);
    LIST_EACH (each, &level->directories) {
        const struct directory *directory = *each;
        if (directory->error)
            add_failure(arena, result, path_join(arena, top, directory->path), directory->error);
        LIST_EACH (path, &directory->matches)
            LIST_PUSH(arena, &result->paths, *path);
        LIST_EACH (below, &directory->below)
            LIST_PUSH(arena, &next.directories, *below);
    }
    return next;
}

const struct tree_result *tree_search_run(struct tree_search *search, const char *top)
{
    struct arena *arena = search->arena;
    struct tree_result *result = table_find(&search->results, top, strlen(top));
    if (result)
        return result;
    top = text_duplicate(arena, top);
    result = table_value(arena, &search->results, top, sizeof *result);
    struct level level = {search, open(top, O_ROOT), .started = time(NULL)};
    if (level.top < 0) {
        add_failure(arena, result, top, errno);
        return result;
    }
    struct directory *first = table_value(arena, &search->tops, top, sizeof *first);
    first->path = "";
    LIST_PUSH(arena, &level.directories, first);
    while (level.directories.count)
        level = read_level(&level, top, result);
    close(level.top);
    return result;
}

void tree_search_begin_pass(struct tree_search *search)
{
    search->results = (struct table){0};
}
