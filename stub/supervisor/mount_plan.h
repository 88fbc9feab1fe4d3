/* Every change to the command's mounts is a step of one ordered plan. Holes, views and terminals
 * only add steps, and mount_plan.c carries them out. isolate.c gives the order of the stages. */
#pragma once

#include "stub/supervisor/mount_points.h"
#include "stub/supervisor/path_list.h"
#include "stub/system/holes/hole_walk.h"

enum mount_action {
    /* On what is there already. */
    STEP_ATTACH,  /* the mount */
    STEP_PIN,     /* a directory, so that it cannot be renamed */
    STEP_PROTECT, /* a read-only mount */
    STEP_COVER,   /* the same, or nothing if the path has gone */
    STEP_HIDE,    /* an empty mount */

    /* These build a view. With a `ground` they follow no link, and leave `mount` open. */
    STEP_ENTER_ROOT, /* the mount, which has been attached at /, becomes the root */
    STEP_PLACE,      /* the mount, on a mount point that is made if need be */
    STEP_MAKE_DIRECTORY,
    STEP_MAKE_LINK,   /* to the text */
    STEP_EXPORT_PATH, /* a copy of a shell script, with a last line that sets PATH to the text */
};

struct mount_step {
    enum mount_action action;
    const char *path;
    int mount; /* a detached one, which the step closes */
    const char *text;
    const struct ground *ground;
    struct mount_step *next;
};

/* The zero value is an empty plan. */
struct mount_plan {
    struct mount_step *first, *last;
};

void mount_plan_add(struct mount_plan *plan, struct mount_step step);
/* Takes the steps in order, and empties the plan. A failure does not return. */
void mount_plan_carry_out(struct mount_plan *plan);

/* holes.c: after landlock_build, which finds what is writable. */
void holes_plan(struct mount_plan *plan, struct launch *launch, struct hole_search *search,
                bool may_be_missing);
/* The same for the holes that only a private view has. */
void holes_plan_for_private_view(struct mount_plan *plan, struct launch *launch);
/* outside_grants.c: before the holes. */
void outside_grants_plan(struct mount_plan *plan, struct launch *launch, struct arena *arena);
/* private_view.c: this one carries its steps out as it goes, since each holds a descriptor. */
void private_view_enter(struct mount_plan *plan, struct launch *launch, struct kept_home *kept);
/* shared_memory.c: after landlock_build. */
void shared_memory_replace(struct mount_plan *plan, struct launch *launch);
/* reveals.c: after the steps that hide these real paths. */
void reveals_plan(struct mount_plan *plan, struct launch *launch, const struct path_list *hidden);
/* view.c: returns the directory that the command starts in. */
const char *view_plan(struct mount_plan *plan, struct launch *launch);
