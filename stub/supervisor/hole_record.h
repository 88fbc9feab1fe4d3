/* The holes as they were at launch, which the keeper watches and compares with the end of the run.
 */
#pragma once

#include "stub/exec/launch.h"
#include "stub/system/holes/hole_walk.h"

/* A path that the launch covers with a mount. */
struct cut {
    const char *path; /* real */
    enum blob_hole kind;
    const char *directory_path; /* of the one that holds it */
    struct identity directory;
    bool was_replaced;
};

struct hole_record {
    struct arena arena;
    struct hole_search search;
    LIST(struct cut) cuts;
    struct table cut_paths; /* each one's number among the cuts, from 1 */
    struct table present;   /* the holes' own names */
};

/* appeared.c: once the user namespace is entered, in which no mode can close a directory to us. */
void appeared_begin(struct launch *launch, struct hole_record *record);
void appeared_report(struct launch *launch, struct hole_record *record);
/* holes.c: whether the launch covers what a walk has found. */
bool holes_covers(const struct hole_stop *stop, const struct identities *write_grants);
