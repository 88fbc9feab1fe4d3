#include "stub/system/holes/hole_walk.h"

#include "stub/blob/format.h"
#include "stub/blob/places.h"
#include "stub/system/files.h"
#include "stub/system/holes/repositories.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Each wildcard takes a copy of the walk on the stack. */
enum { MOST_WILDCARD_PARTS = 128 };

struct walk {
    const struct hole_visitor *visitor;
    unsigned kind, flags;
    int links_left, wildcards_left;
    bool in_write_grant, is_directory;
    struct identity identity;
    /* What is left of the hole's own path, the only text in which a * is a wildcard. */
    const char *own;
    /* What comes before that, from the root and from links' targets. It ends `pending`. */
    char *literal;
    char path[BLOB_PATH_SIZE]; /* "" for / */
    char link[BLOB_PATH_SIZE], pending[BLOB_PATH_SIZE];
};

static bool walk_on(struct walk *walk);

static const char *here(const struct walk *walk)
{
    return *walk->path ? walk->path : "/";
}

/* Returns false, for a caller that has found nothing. Not inlined, so that its buffer is no part of
 * each level of the walk. */
__attribute__((noinline)) static bool report(const struct walk *walk, enum hole_event event)
{
    char rest[2 * BLOB_PATH_SIZE];
    format(rest, sizeof rest, "%s%s%s", walk->literal, *walk->literal && *walk->own ? "/" : "",
           walk->own);
    struct hole_stop stop = {event,
                             here(walk),
                             rest,
                             walk->flags & BLOB_HOLE_GLOB && strchr(walk->own, '*'),
                             *walk->link ? walk->link : NULL,
                             walk->identity,
                             walk->in_write_grant,
                             walk->is_directory,
                             false};
    walk->visitor->visit(&stop, walk->visitor->context);
    return false;
}

static bool report_failure(const struct walk *walk, int error)
{
    errno = error;
    return report(walk, HOLE_FAILED);
}

static void leave_part(struct walk *walk)
{
    if (*walk->path)
        *strrchr(walk->path, '/') = '\0';
}

/* Puts `text` in front of what is left to walk. */
static bool prepend(struct walk *walk, const char *text)
{
    size_t size = strlen(text);
    if (size + 1 > (size_t)(walk->literal - walk->pending))
        return report_failure(walk, ENAMETOOLONG);
    *--walk->literal = '/';
    walk->literal = memcpy(walk->literal - size, text, size);
    return true;
}

static bool is_at_end(struct walk *walk)
{
    walk->literal += strspn(walk->literal, "/");
    return !*walk->literal && !*walk->own;
}

/* What lstat said. */
struct path_status {
    struct identity identity;
    mode_t mode;
    int error;
};

/* Every walk starts at /, so most of what one passes another has passed before. Sets errno. */
static struct path_status examine(const struct walk *walk)
{
    struct hole_search *search = walk->visitor->search;
    const char *path = here(walk);
    const struct path_status *known =
        search ? table_find(&search->examined, path, strlen(path)) : NULL;
    if (known) {
        errno = known->error;
        return *known;
    }
    struct stat status;
    struct path_status found = lstat(path, &status) < 0
                                   ? (struct path_status){.error = errno}
                                   : (struct path_status){identity_of(&status), status.st_mode, 0};
    if (search) {
        struct arena *arena = search->trees.arena;
        *(struct path_status *)table_value(arena, &search->examined, text_duplicate(arena, path),
                                           sizeof found) = found;
    }
    errno = found.error;
    return found;
}

static bool go_to_top(struct walk *walk)
{
    *walk->path = '\0';
    struct path_status status = examine(walk);
    if (status.error)
        return report(walk, HOLE_FAILED);
    walk->in_write_grant = identities_include(&walk->visitor->write_grants, status.identity);
    return true;
}

/* Goes on from the link or pointer file in hand, to what it names. */
static bool follow(struct walk *walk, const char *target)
{
    if (--walk->links_left < 0)
        return report(walk, HOLE_MISSING);
    leave_part(walk);
    return prepend(walk, target) && (*target != '/' || go_to_top(walk)) && walk_on(walk);
}

static bool follow_link(struct walk *walk)
{
    char target[BLOB_PATH_SIZE] = {0};
    if (is_at_end(walk) && !*walk->link)
        format(walk->link, sizeof walk->link, "%s", walk->path);
    report(walk, HOLE_PASSES_LINK);
    return readlink(walk->path, target, sizeof target - 1) < 0 ? report(walk, HOLE_FAILED)
                                                               : follow(walk, target);
}

/* In a linked worktree or a submodule, .git is a file that names the real one. */
static void follow_git_pointer(struct walk *walk)
{
    static const char label[] = "gitdir: ";
    char text[BLOB_PATH_SIZE];
    if (!files_read(AT_FDCWD, walk->path, text, sizeof text))
        report(walk, HOLE_FAILED);
    text[strcspn(text, "\r\n")] = '\0';
    walk->flags = 0;
    *walk->link = '\0';
    if (strncmp(text, label, strlen(label)) == 0)
        follow(walk, text + strlen(label));
}

static bool report_not_seen(struct walk *walk)
{
    int error = errno;
    if (error != ENOENT && error != ENAMETOOLONG && error != EACCES)
        return report(walk, HOLE_FAILED);
    report(walk, HOLE_MISSING);
    leave_part(walk);
    errno = error;
    return error == EACCES && report(walk, HOLE_UNREADABLE_DIRECTORY);
}

enum progress { NOT_FOUND, FOUND, ENTERED_DIRECTORY };

static enum progress take_part(struct walk *walk, const char *name, size_t size)
{
    char *end = walk->path + strlen(walk->path);
    if (size <= 2 && strncmp(name, "..", size) == 0) {
        if (size == 2)
            leave_part(walk);
        return ENTERED_DIRECTORY;
    }
    if (size + 2 > (size_t)(walk->path + sizeof walk->path - end))
        return report_failure(walk, ENAMETOOLONG);
    *end = '/';
    ((char *)memcpy(end + 1, name, size))[size] = '\0';
    struct path_status status = examine(walk);
    if (status.error)
        return report_not_seen(walk);
    walk->identity = status.identity;
    walk->is_directory = S_ISDIR(status.mode);
    if (S_ISLNK(status.mode))
        return follow_link(walk);
    if (is_at_end(walk)) {
        report(walk, HOLE_FOUND);
        if (walk->flags & BLOB_HOLE_GIT && S_ISREG(status.mode))
            follow_git_pointer(walk);
        return FOUND;
    }
    /* A glob meets unrelated files all the time, and leaves them alone. */
    if (S_ISREG(status.mode) && walk->kind == BLOB_PROTECT && !(walk->flags & BLOB_HOLE_GLOB))
        report(walk, HOLE_BLOCKED_BY_FILE);
    if (!S_ISDIR(status.mode))
        return report(walk, HOLE_MISSING);
    report(walk, HOLE_PASSES_DIRECTORY);
    walk->in_write_grant |= identities_include(&walk->visitor->write_grants, walk->identity);
    return ENTERED_DIRECTORY;
}

struct wildcard {
    const struct walk *walk;
    const char *pattern;
    size_t size;
    bool found;
};

static void take_if_matching(const char *name, void *context)
{
    struct wildcard *wildcard = context;
    if (!places_match_span('*', wildcard->pattern, wildcard->pattern + wildcard->size, name))
        return;
    struct walk copy = *wildcard->walk;
    copy.literal = copy.pending + sizeof copy.pending - 1;
    copy.links_left = PLACES_MOST_LINKS;
    enum progress progress = take_part(&copy, name, strlen(name));
    wildcard->found |= progress == ENTERED_DIRECTORY ? walk_on(&copy) : progress == FOUND;
}

static bool take_matches(struct walk *walk, const char *pattern, size_t size)
{
    struct wildcard wildcard = {walk, pattern, size, false};
    if (--walk->wildcards_left < 0)
        return report_failure(walk, ENAMETOOLONG);
    if (!files_list(here(walk), take_if_matching, &wildcard))
        report(walk, errno == EACCES ? HOLE_UNREADABLE_DIRECTORY : HOLE_FAILED);
    return wildcard.found;
}

static void report_tree_failure(const struct walk *walk, const struct tree_failure *failure)
{
    /* Inside a write grant too, another user's directory is closed to the command for good. */
    errno = failure->error;
    walk->visitor->visit(
        &(struct hole_stop){errno == EACCES ? HOLE_UNREADABLE_DIRECTORY : HOLE_FAILED,
                            failure->path, .rest = ""},
        walk->visitor->context);
}

/* For "**", with the part after it. */
static bool take_matches_at_any_depth(struct walk *walk)
{
    const char *pattern = walk->own, *end = pattern + strcspn(pattern, "/");
    const struct tree_result *tree = tree_search_run(&walk->visitor->search->trees, here(walk));
    bool found = false;
    if (--walk->wildcards_left < 0)
        return report_failure(walk, ENAMETOOLONG);
    walk->own = end + (*end == '/');
    LIST_EACH (failure, &tree->failures)
        report_tree_failure(walk, failure);
    LIST_EACH (path, &tree->paths) {
        const char *slash = strrchr(*path, '/');
        if (!places_match_span('*', pattern, end, slash ? slash + 1 : *path))
            continue;
        struct walk copy = *walk;
        copy.literal = copy.pending + sizeof copy.pending - 1;
        copy.links_left = PLACES_MOST_LINKS;
        found |= prepend(&copy, *path) && walk_on(&copy);
    }
    return found;
}

/* From a directory. */
static bool walk_on(struct walk *walk)
{
    enum progress progress = ENTERED_DIRECTORY;
    while (progress == ENTERED_DIRECTORY) {
        walk->is_directory = true;
        if (is_at_end(walk))
            return !report(walk, HOLE_FOUND);
        bool is_own = !*walk->literal;
        const char *name = is_own ? walk->own : walk->literal;
        size_t size = strcspn(name, "/");
        if (is_own)
            walk->own += size + (name[size] == '/');
        else
            walk->literal += size;
        if (is_own && walk->flags & BLOB_HOLE_DEEP && text_starts_with(name, "**/"))
            return take_matches_at_any_depth(walk);
        if (is_own && walk->flags & BLOB_HOLE_GLOB && memchr(name, '*', size))
            return take_matches(walk, name, size);
        progress = take_part(walk, name, size);
    }
    return progress == FOUND;
}

struct hole_search hole_search_start(struct arena *arena, const struct blob *blob, const char *home,
                                     const char *config)
{
    struct hole_search search = {tree_search_start(arena, blob), .home = home};
    LIST_PUSH(arena, &search.git_settings, "/etc/gitconfig");
    if (config)
        LIST_PUSH(arena, &search.git_settings, text_concat(arena, config, "/git/config"));
    if (home)
        LIST_PUSH(arena, &search.git_settings, text_concat(arena, home, "/.gitconfig"));
    return search;
}

void hole_search_forget_paths(struct hole_search *search)
{
    search->examined = (struct table){0};
}

bool hole_walk(const struct hole_visitor *visitor, const struct blob_record *hole, const char *root)
{
    if (hole->flags & BLOB_HOLE_REPOSITORY)
        return repositories_walk(visitor, *hole, root);
    struct walk walk = {visitor,           hole->kind,          hole->flags,
                        PLACES_MOST_LINKS, MOST_WILDCARD_PARTS, .own = hole->data};
    walk.literal = walk.pending + sizeof walk.pending - 1;
    return prepend(&walk, root) && go_to_top(&walk) && walk_on(&walk);
}
