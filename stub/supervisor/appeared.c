/* A mount needs a target, so a hole that is missing at launch guards nothing. The next best thing
 * is to say, after the run, which of them have come to exist. */
#include "stub/supervisor/supervisor.h"
#include "stub/system/hole_walk.h"

#include <unistd.h>

static void note_stop(const struct hole_stop *stop, void *context)
{
    struct existing_holes *existing = context;
    if (stop->event == HOLE_FOUND)
        path_list_add(&existing->present, make_path("%s", stop->link ? stop->link : stop->path));
    else if (stop->event == HOLE_MISSING && stop->link)
        path_list_add(&existing->present, make_path("%s, a symlink to nothing yet,", stop->link));
}

static struct existing_holes find_existing(struct launch *launch)
{
    struct existing_holes existing = {0};
    const struct hole_visitor visitor = {note_stop, .context = &existing};
    BLOB_EACH (hole, &launch->blob, BLOB_HOLES) {
        const char *root = launch_root(launch, hole.root, false)->path;
        struct stat status;
        bool is_glob = hole.flags & BLOB_HOLE_GLOB;
        /* Most optional holes are missing, which one call can show. */
        if (root && !is_glob && lstat(launch_path(launch, &hole), &status) < 0)
            existing.can_grow = true;
        else if (root)
            existing.can_grow |= !hole_walk(&visitor, &hole, root) || is_glob;
    }
    return existing;
}

/* A path that the launch creates can be covered, so it is made before we look. */
struct existing_holes appeared_begin(struct launch *launch)
{
    if (!launch->blob.counts[BLOB_HOLES])
        return (struct existing_holes){0};
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        int made = rule.flags & BLOB_CREATE ? launch_open(launch, &rule) : -1;
        if (made >= 0)
            close(made);
    }
    return find_existing(launch);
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

void appeared_report(struct launch *launch, struct existing_holes before)
{
    const struct path_list *now = before.can_grow ? find_existing(launch).present : NULL;
    for (; now; now = now->next)
        if (!path_list_has(before.present, now->path) && !path_list_has(now->next, now->path))
            say("warning: %s appeared during the run, so it was not guarded; review it before "
                "you use this directory outside the sandbox",
                printable(now->path));
}
