/* Where the holes lead at launch. One walk serves the mounts (holes.c), the keeper's watch on them
 * (hole_watch.c), and the comparison with the end of the run (appeared.c). */
#pragma once

#include "stub/exec/launch.h"
#include "stub/system/holes/hole_walk.h"

/* A path that must stay as it is: a hole's file, a link on the way to one, or a file that stands
 * where the way needs a directory. */
struct cut {
    const char *path;    /* real, but for its last part */
    enum blob_hole kind; /* of its mount; for a link, of the mount that a file in its place needs */
    bool needs_mount;
    const char *link_target;    /* NULL if it is no link */
    bool is_passed;             /* a link that is not the last part of every hole that meets it */
    const char *directory_path; /* of the one that holds it */
    struct identity directory;
    bool was_replaced;
    unsigned misses; /* how often in a row it was replaced again before it could be cut */
};

/* A link is only ever protected. */
static inline bool cut_is_hidden(const struct cut *cut)
{
    return cut->kind == BLOB_HIDE && !cut->link_target;
}

struct hole_record {
    struct arena arena;
    LIST(struct blob_record) holes; /* the blob's, and those of a private view that is made */
    struct hole_search search;
    struct identities write_grants;

    /* What the latest walk found. */
    struct hole_findings {
        LIST(struct cut) cuts;
        struct table cut_numbers; /* by path, from 1 */
        text_list directories;    /* on the way to a hole, which the command could rename */
        struct table is_listed;   /* the same, as a set */
        struct table present;     /* the holes' own names */
        bool meets_own_mounts;    /* /proc or /dev, which differ in the command's process */
        const char *refusal;      /* the first reason not to launch, or NULL */
        enum status refusal_status;
    } found;
};

/* Once the user namespace is entered, in which no mode can close a directory to us. */
void hole_record_take(struct hole_record *record, struct launch *launch, bool has_private_view);
/* Replaces what was found. In a view even a required hole `may_be_missing`. */
void hole_record_walk(struct hole_record *record, struct launch *launch, bool may_be_missing);
/* The cut at the first `size` bytes of a path, or NULL. */
struct cut *hole_record_find(const struct hole_record *record, const char *path, size_t size);
/* Whether a directory above the path gets a mount of this kind. */
bool hole_record_is_inside(const struct hole_record *record, const char *path, enum blob_hole kind);
/* Whether the launch covers what a walk has found. */
bool hole_record_covers(const struct hole_record *record, const struct hole_stop *stop);

/* What a session keeps from one report to the next. It starts as zeros. */
struct appeared_search {
    struct arena arena;
    struct hole_search search;
    unsigned passes;
};

/* appeared.c: the name of what a walk has come to, if that is a hole and was not present before. */
const char *appeared_note(struct hole_record *record, const struct hole_stop *stop);
void appeared_report(struct launch *launch, struct hole_record *record);
/* The same after each of a session's commands, in bounded memory. Each path is told once. */
void appeared_report_so_far(struct launch *launch, struct hole_record *record,
                            struct appeared_search *kept);
