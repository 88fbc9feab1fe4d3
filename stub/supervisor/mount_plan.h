/* Every change to the command's mounts is a step of one ordered plan. Holes, views and terminals
 * only add steps, and mount_plan.c carries them out. isolate.c gives the order of the stages. */
#pragma once

#include "stub/supervisor/hole_record.h"
#include "stub/supervisor/mount_points.h"
#include "stub/supervisor/path_list.h"

enum mount_action {
    /* On what is there already. */
    STEP_ATTACH,  /* the mount */
    STEP_PIN,     /* a directory, so that it cannot be renamed */
    STEP_PROTECT, /* a read-only mount, on a path that is inside no other such step's */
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

/* mount_batches.c: each takes one or more steps of its kind, and returns the step after them. */
struct mount_step *mount_batches_pin(struct mount_step *step);
struct mount_step *mount_batches_protect(struct mount_step *first);

enum holes_place {
    HOLES_AS_RECORDED,
    HOLES_AFTER_CHANGES, /* the launch has made directories since the record was taken */
    HOLES_IN_VIEW,
};

/* holes.c: before landlock_build, which then makes no rule for a file that is hidden. */
void holes_withhold_hidden_files(struct launch *launch, const struct hole_record *record);
/* holes.c: after landlock_build, which finds what is writable. */
void holes_plan(struct mount_plan *plan, struct launch *launch, struct hole_record *record,
                enum holes_place place);
/* outside_grants.c: before the holes. */
void outside_grants_plan(struct mount_plan *plan, struct launch *launch, struct arena *arena);
/* private_view.c: this one carries its steps out as it goes, since each holds a descriptor. */
void private_view_enter(struct mount_plan *plan, struct launch *launch, struct kept_home *kept);
/* shared_memory.c: after landlock_build. */
void shared_memory_replace(struct mount_plan *plan, struct launch *launch);
/* reveals.c: after the steps that hide these real paths. */
void reveals_plan(struct mount_plan *plan, struct launch *launch, const struct path_list *hidden);
bool reveals_include(struct launch *launch, const char *real_path);
/* view.c: returns the directory that the command starts in. */
const char *view_plan(struct mount_plan *plan, struct launch *launch);
