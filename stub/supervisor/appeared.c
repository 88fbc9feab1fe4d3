/* A mount needs a target, so a hole that is missing at launch guards nothing. The next best thing
 * is to say, after the run, which of them have come to exist. */
#include "stub/places.h"
#include "stub/supervisor/supervisor.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    struct census *census;
    const char *directory, *pattern, *rest;
};

static void find_matches(struct census *census, const char *directory, const char *rest);

static void descend_if_matching(const char *name, void *context)
{
    const struct search *search = context;
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && places_match(search->pattern, name))
        find_matches(search->census, make_path("%s/%s", search->directory, name), search->rest);
}

static void find_matches(struct census *census, const char *directory, const char *rest)
{
    if (!*rest) {
        struct stat status;
        if (access(directory, F_OK) == 0) {
            path_list_add(&census->present, directory);
        } else if (lstat(directory, &status) == 0) {
            path_list_add(&census->present, make_path("%s, a symlink to nothing yet,", directory));
            census->can_grow = true;
        }
        return;
    }
    size_t size = strcspn(rest, "/");
    char *pattern = make_path("%s", rest);
    pattern[size] = '\0';
    struct search search = {census, directory, pattern, rest + size + (rest[size] == '/')};
    if (strchr(pattern, '*'))
        machine_list(*directory ? directory : "/", descend_if_matching, &search);
    else
        descend_if_matching(pattern, &search);
}

static struct census take_census(struct launch *launch)
{
    struct census census = {0};
    BLOB_EACH (hole, &launch->blob, BLOB_HOLES) {
        const char *root = launch_root(launch, hole.root, false)->path;
        const struct path_list *before = census.present;
        if (!root)
            continue;
        if (hole.flags & BLOB_HOLE_GLOB)
            find_matches(&census, root[1] ? root : "", hole.data);
        else
            find_matches(&census, launch_path(launch, &hole), "");
        census.can_grow |= hole.flags & BLOB_HOLE_GLOB || census.present == before;
    }
    return census;
}

/* What the launch creates is there in time to be covered. */
struct census appeared_begin(struct launch *launch)
{
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        int made = rule.flags & BLOB_CREATE && launch->blob.counts[BLOB_HOLES]
                       ? launch_open(launch, &rule)
                       : -1;
        if (made >= 0)
            close(made);
    }
    return take_census(launch);
}

static bool is_listed(const struct path_list *list, const char *path)
{
    while (list && strcmp(list->path, path) != 0)
        list = list->next;
    return list;
}

/* The command chose the names that a glob matches, and they are bound for a terminal. */
static const char *printable(const char *path)
{
    char *copy = make_path("%s", path);
    for (char *at = copy; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    return copy;
}

void appeared_report(struct launch *launch, struct census before)
{
    const struct path_list *now = before.can_grow ? take_census(launch).present : NULL;
    for (; now; now = now->next)
        if (!is_listed(before.present, now->path) && !is_listed(now->next, now->path))
            say("warning: %s appeared during the run, so it was not guarded; review it before "
                "you use this directory outside the sandbox",
                printable(now->path));
}
