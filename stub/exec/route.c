#include "stub/exec/route.h"

#include "stub/blob/places.h"
#include "stub/exec/runtime.h"
#include "stub/system/ancestors.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Not inlined, so that a route with no link never touches the buffer's page. */
__attribute__((noinline)) static const char *read_link(const char *path)
{
    char target[BLOB_PATH_SIZE] = {0};
    return is_there(readlink(path, target, sizeof target - 1), path) ? make_path("%s", target)
                                                                     : NULL;
}

/* NULL if nothing is there. */
static const struct route_stop *stop_at(struct route_stop **stops, const char *path, unsigned mark)
{
    struct stat status;
    while (*stops && strcmp((*stops)->path, path) != 0)
        stops = &(*stops)->next;
    if (!*stops) {
        *stops = reserve(sizeof **stops);
        (*stops)->path = make_path("%s", path);
        (*stops)->is_missing = !is_there(lstat(path, &status), path);
        if (!(*stops)->is_missing) {
            (*stops)->target = S_ISLNK(status.st_mode) ? read_link(path) : NULL;
            (*stops)->identity = identity_of(&status);
        }
    }
    if ((*stops)->is_missing)
        return NULL;
    (*stops)->marks |= mark;
    return *stops;
}

static bool is_dots(const char *part, size_t size)
{
    return size <= 2 && !strncmp(part, "..", size);
}

static bool add_ancestor(struct identity ancestor, void *context)
{
    struct route_stop *head = context;
    struct route_stop *stop = reserve(sizeof *stop);
    *stop = (struct route_stop){"", NULL, ancestor, head->marks, .next = head->next};
    head->next = stop;
    return false;
}

/* A relative path passes no directory above its start, yet depends on them all. It starts after its
 * leading dots, since nothing in a directory can change what its ".." means. */
static void add_ancestors(struct route_stop **stops, const char *path, unsigned mark)
{
    size_t start = 0;
    for (size_t size;
         is_dots(path + start, size = strcspn(path + start, "/")) && path[start + size];)
        start += size + 1;
    char *climb = make_path("%s.", path);
    memcpy(climb + start, ".", 2);
    struct route_stop head = {.marks = mark, .next = *stops};
    must(ancestors_find(AT_FDCWD, climb, add_ancestor, &head),
         "examine the directories above a root");
    *stops = head.next;
}

/* Returns the path with its first link replaced by the link's target, or NULL if it has none. */
static const char *add_until_link(struct route_stop **stops, const char *path, unsigned mark,
                                  struct route_end *last)
{
    char *prefix = make_path("%s", path);
    for (size_t start = 0, end; path[start]; start = end + (path[end] == '/')) {
        end = start + strcspn(path + start, "/");
        if (is_dots(path + start, end - start))
            continue;
        prefix[end] = '\0';
        const struct route_stop *stop = stop_at(stops, prefix, mark);
        *last = (struct route_end){path, path + start, .is_missing = !stop};
        if (!stop)
            break;
        if (stop->target) {
            prefix[*stop->target == '/' ? 0 : start] = '\0';
            return make_path("%s%s%s", prefix, stop->target, path + end);
        }
        prefix[end] = path[end];
    }
    return NULL;
}

struct route_end route_add(struct route_stop **stops, const char *path, unsigned mark)
{
    struct route_end end = {0};
    if (*path == '/')
        stop_at(stops, "/", mark);
    else
        add_ancestors(stops, path, mark);
    for (int links = 0; path && links <= PLACES_MOST_LINKS; links++)
        path = add_until_link(stops, path, mark, &end);
    return end;
}

unsigned route_marks(const struct route_stop *stops, struct identity file)
{
    unsigned marks = 0;
    for (; stops; stops = stops->next)
        marks |= identity_equal(stops->identity, file) ? stops->marks : 0;
    return marks;
}

static const char *next_name(const char *path)
{
    while (*path == '/' || (*path == '.' && (!path[1] || path[1] == '/')))
        path++;
    return path;
}

/* Whether the names of one relative path are the first names of the other. */
static bool one_starts_the_other(const char *one, const char *other)
{
    for (size_t size; *(one = next_name(one)) && *(other = next_name(other));
         one += size, other += size)
        if ((size = strcspn(one, "/")) != strcspn(other, "/") || strncmp(one, other, size) != 0)
            return false;
    return true;
}

static bool examine_start(const char *path, const char *end, struct stat *status)
{
    char *start = make_path("%s", path);
    start[end - path] = '\0';
    return is_there(stat(start, status), start);
}

bool route_end_meets(const struct route_end *end, const char *path)
{
    struct stat one, other;
    for (const char *rest = path; end->rest && (rest = strchr(rest, '/')) && *++rest;)
        if (one_starts_the_other(rest, end->rest) && examine_start(path, rest, &one) &&
            examine_start(end->path, end->rest, &other) &&
            identity_equal(identity_of(&one), identity_of(&other)))
            return true;
    return false;
}
