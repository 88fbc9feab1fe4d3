/* The staging directory, at the top of the origin while a journal is under way. Step N has two
 * slots there: "N" starts with its new version, and "N.old" takes a file that is removed. */
#pragma once

#include "compiler/bulle/scratch/archive.h"

#define STAGING_PREFIX ".bulle-pull-"

struct staging {
    struct scratch *scratch;
    const change_list *steps;
    int origin, directory;
    bool sees_writers;   /* this file system tells whether a file is open for writing */
    bool has_left_edits; /* an edit kept a file from being as it should; each was reported */
};

/* One step, with its places opened. */
struct step {
    struct staging *staging;
    const char *path, *name;
    int parent; /* -1 if the origin has no such directory */
    struct version before, after;
    /* A directory cannot change places with a file, so such a step does both. */
    bool removes, creates;
    char slot[24], old_slot[24];
};

enum step_order { TOP_FIRST, DEEPEST_FIRST };

/* Writes the new versions, and waits until they are on the disk. */
bool staging_create(struct staging *staging);
/* Opens that of an earlier process. False, with nothing reported, if it is gone. */
bool staging_open(struct staging *staging);
/* Makes one that is gone again, as it would be with the origin's files as they are. */
bool staging_recreate(struct staging *staging);
bool staging_remove(struct staging *staging);

/* Stops at the first that fails. */
bool staging_each_step(struct staging *staging, enum step_order order,
                       bool (*visit)(struct step *step));
/* Waits until the renames are on the disk. */
bool staging_sync_origin(struct staging *staging);

const char *step_full_path(const struct step *step);
bool step_fail(const struct step *step, const char *verb);
bool step_has_slot(const struct step *step, const char *slot);
bool step_origin_has(const struct step *step, struct version version);
/* Unless a slot is empty or holds `expected`, moves what it holds to the step's path. If that is
 * taken, it goes beside it, and is reported. */
bool step_rescue_unless(struct step *step, const char *slot, struct version expected);
