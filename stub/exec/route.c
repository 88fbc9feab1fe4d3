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

/* `rest` is the route from the last name of `path` on. NULL if nothing is there. */
static const struct route_stop *stop_at(struct route_stop **stops, const char *path,
                                        const char *rest, unsigned mark)
{
    struct stat status;
    while (*stops && strcmp((*stops)->path, path) != 0)
        stops = &(*stops)->next;
    struct route_stop *known = *stops;
    /* Each route that breaks off here has a stop of its own, for its own rest. */
    if (!known || known->missing) {
        struct route_stop *stop = *stops = reserve(sizeof *stop);
        *stop = (struct route_stop){make_path("%s", path), .next = known};
        if (known || !is_there(lstat(path, &status), path)) {
            stop->missing = rest;
        } else {
            stop->target = S_ISLNK(status.st_mode) ? read_link(path) : NULL;
            stop->identity = identity_of(&status);
        }
    }
    (*stops)->marks |= mark;
    return (*stops)->missing ? NULL : *stops;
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
static const char *add_until_link(struct route_stop **stops, const char *path, unsigned mark)
{
    char *prefix = make_path("%s", path);
    for (size_t start = 0, end; path[start]; start = end + (path[end] == '/')) {
        end = start + strcspn(path + start, "/");
        if (is_dots(path + start, end - start))
            continue;
        prefix[end] = '\0';
        const struct route_stop *stop = stop_at(stops, prefix, path + start, mark);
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

void route_add(struct route_stop **stops, const char *path, unsigned mark)
{
    if (*path == '/')
        stop_at(stops, "/", "", mark);
    else
        add_ancestors(stops, path, mark);
    for (int links = 0; path && links <= PLACES_MOST_LINKS; links++)
        path = add_until_link(stops, path, mark);
}

unsigned route_marks(const struct route_stop *stops, struct identity file)
{
    unsigned marks = 0;
    for (; stops; stops = stops->next)
        marks |= identity_equal(stops->identity, file) ? stops->marks : 0;
    return marks;
}

/* Whether the first `size` bytes of `path` name the directory in which the route breaks off. */
static bool breaks_off_in(const struct route_stop *stop, const char *path, size_t size)
{
    struct stat one, other;
    char *start = make_path("%s", path), *directory = make_path("%s", stop->path);
    start[size] = directory[strlen(directory) - strcspn(stop->missing, "/")] = '\0';
    return is_there(stat(start, &one), start) && is_there(stat(directory, &other), directory) &&
           identity_equal(identity_of(&one), identity_of(&other));
}

unsigned route_marks_once_made(const struct route_stop *stops, const char *path)
{
    unsigned marks = 0;
    for (; stops; stops = stops->next) {
        for (const char *rest = path; stops->missing && (rest = strchr(rest, '/')) && *++rest;)
            if ((places_below(rest, stops->missing) || places_below(stops->missing, rest)) &&
                breaks_off_in(stops, path, (size_t)(rest - path)))
                marks |= stops->marks;
    }
    return marks;
}
