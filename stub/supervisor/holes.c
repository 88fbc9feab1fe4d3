/* Plans the holes in the grants, which Landlock cannot cut: a read-only or an empty mount goes over
 * each. What leads to a hole must stay put too, or the command could move it aside and make a new
 * file in its place. */
#include "stub/supervisor/hole_record.h"
#include "stub/supervisor/mount_plan.h"
#include "stub/supervisor/path_list.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

struct hole_planner {
    struct mount_plan *plan;
    enum blob_hole kind; /* of the hole in hand */
    const struct identities *write_grants;
    struct arena arena;
    struct table pinned, protected, hidden; /* by path */
    struct path_list *to_hide;
};

static void add(const struct hole_planner *planner, enum mount_action action, const char *path)
{
    mount_plan_add(planner->plan, (struct mount_step){action, .path = make_path("%s", path)});
}

static bool is_new(struct hole_planner *planner, struct table *seen, const char *path)
{
    return !table_find(seen, path, strlen(path)) &&
           table_add(&planner->arena, seen, text_duplicate(&planner->arena, path));
}

static void protect(struct hole_planner *planner, const char *path)
{
    if (is_new(planner, &planner->protected, path))
        add(planner, STEP_PROTECT, path);
}

bool holes_covers(const struct hole_stop *stop, const struct identities *write_grants)
{
    return !stop->only_if_writable || stop->in_write_grant ||
           identities_include(write_grants, stop->identity);
}

/* Whether a directory that we cannot look into will be closed to the command too. Landlock does not
 * cover chmod, so one run could close a directory to make us miss a hole, and the next open it
 * again. Its owner cannot be told in a user namespace, so we try what only an owner may do: set its
 * time, to what it is. */
static bool is_closed_to_command(const struct hole_stop *stop)
{
    struct stat status;
    return !stop->in_write_grant && lstat(stop->path, &status) == 0 &&
           utimensat(AT_FDCWD, stop->path,
                     (struct timespec[]){{.tv_nsec = UTIME_OMIT}, status.st_mtim}, 0) < 0 &&
           (errno == EPERM || errno == EROFS);
}

static void plan_stop(const struct hole_stop *stop, void *context)
{
    struct hole_planner *planner = context;
    switch (stop->event) {
    case HOLE_PASSES_DIRECTORY:
        if (stop->in_write_grant && is_new(planner, &planner->pinned, stop->path))
            add(planner, STEP_PIN, stop->path);
        break;
    case HOLE_PASSES_LINK:
        if (stop->in_write_grant)
            protect(planner, stop->path);
        break;
    case HOLE_BLOCKED_BY_FILE:
        protect(planner, stop->path);
        break;
    case HOLE_FOUND:
        if (strcmp(stop->path, "/") == 0)
            die(STATUS_POLICY, "a protected or hidden path leads to /");
        if (planner->kind == BLOB_HIDE && is_new(planner, &planner->hidden, stop->path))
            path_list_add(&planner->to_hide, make_path("%s", stop->path));
        else if (planner->kind == BLOB_PROTECT && holes_covers(stop, planner->write_grants))
            protect(planner, stop->path);
        break;
    case HOLE_MISSING:
        break;
    case HOLE_UNREADABLE_DIRECTORY:
        if (!is_closed_to_command(stop))
            die(STATUS_SETUP, "cannot look for a protected or hidden path in %s; chmod u+rx it",
                stop->path);
        break;
    case HOLE_BAD_SETTINGS:
        die(STATUS_POLICY, "cannot tell what git would run, so it cannot be protected: %s: %s",
            text_escape(&planner->arena, stop->path), stop->rest);
    case HOLE_FAILED:
        die(STATUS_SETUP, "cannot examine %s: %s", stop->path, strerror(errno));
    }
}

void holes_plan(struct mount_plan *plan, struct launch *launch, struct hole_search *search,
                bool may_be_missing)
{
    struct hole_planner planner = {plan, .write_grants = &launch->writable};
    const struct hole_visitor visitor = {plan_stop, &planner, launch->writable, search};
    BLOB_EACH (hole, &launch->blob, BLOB_HOLES) {
        const char *root = launch_root(launch, hole.root, false)->path;
        planner.kind = hole.kind;
        if (!(root && hole_walk(&visitor, &hole, root)) && !(hole.flags & BLOB_SKIP_MISSING) &&
            !may_be_missing)
            die(STATUS_POLICY, "cannot %s %s, which is missing; create it, or mark it with ?",
                hole.kind == BLOB_HIDE ? "hide" : "protect",
                root ? launch_path(launch, &hole) : hole.data);
    }
    /* Hiding comes last, since the way to one hole may lead through another. */
    for (const struct path_list *next = planner.to_hide; next; next = next->next)
        add(&planner, STEP_HIDE, next->path);
    reveals_plan(plan, launch, planner.to_hide);
}

void holes_plan_for_private_view(struct mount_plan *plan, struct launch *launch)
{
    struct hole_planner planner = {plan, BLOB_PROTECT, .write_grants = &launch->writable};
    const struct hole_visitor visitor = {plan_stop, &planner, launch->writable, NULL};
    BLOB_EACH (hole, &launch->blob, BLOB_PRIVATE) {
        const char *root =
            hole.kind == BLOB_PRIVATE_PROTECT ? launch_root(launch, hole.root, false)->path : NULL;
        if (root)
            hole_walk(&visitor, &(struct blob_record){BLOB_PROTECT, .data = hole.data}, root);
    }
}
