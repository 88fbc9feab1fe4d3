/* The journal of a pull or an undo: all that is needed to finish it or to roll it back. Its phase
 * is in its name, so that moving on needs no room on the disk. It holds texts, each with a NUL
 * after it: the fields below, then for each step two versions and a path, and then for each skipped
 * path a "+" and the path. */
#pragma once

#include "compiler/bulle/scratch/archive.h"

/* Each names the work that may have begun. */
enum journal_phase {
    PHASE_STAGING, /* writing the new files beside the origin's */
    PHASE_INDEX,
    PHASE_FILES,
    PHASE_HEAD,
    PHASE_FINISHING,
    PHASE_REVERTING, /* a rollback goes from any of the first four to these two */
    PHASE_UNSTAGING,
    PHASE_COUNT
};

/* The texts are "" for a detached HEAD, a branch with no commit, and a plain directory. */
struct head_move {
    const char *branch, *from, *to;
    /* Before the pull, the user may have staged some of the very changes that its commits make.
     * This is then the tree of the old HEAD with those changes, and otherwise "". */
    const char *staged;
    /* The paths that the commits change and that git was told to skip, as in a sparse checkout. */
    text_list skipped;
};

struct journal {
    enum journal_phase phase;
    bool is_undo;
    struct head_move head;
    struct scratch_base old_base;
    change_list steps;
};

/* The move as the index makes it: `from` and `to` are the trees that it is switched between. */
struct head_move journal_index_move(const struct journal *journal);
/* PHASE_COUNT if none is under way. */
enum journal_phase journal_find(const struct scratch *scratch);
/* "pull" or "undo". */
const char *journal_kind(const struct journal *journal);
const char *journal_name(enum journal_phase phase);
bool journal_read(const struct scratch *scratch, const char *name, struct journal *journal);
/* Starts the first phase, once the archive and the record to come are on the disk. */
bool journal_begin(const struct scratch *scratch, const struct journal *journal,
                   struct scratch_base new_base);
bool journal_advance(const struct scratch *scratch, struct journal *journal,
                     enum journal_phase phase);
/* These two end it. The first moves the base on, and keeps a pull's journal for an undo. */
bool journal_commit(const struct scratch *scratch, const struct journal *journal);
bool journal_discard(const struct scratch *scratch, const struct journal *journal);
