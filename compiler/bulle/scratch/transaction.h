/* Changes the origin under a journal, and recovers one that was cut short.
 *
 * The order is: new files staged, index, files, HEAD. Until HEAD moves, all of it can be rolled
 * back. Each phase is on the disk before the journal names the next. */
#pragma once

#include "compiler/bulle/scratch/journal.h"

enum outcome_in_origin {
    ORIGIN_CHANGED,
    ORIGIN_CHANGED_WITH_EDITS, /* an edit made meanwhile needs a look, and was named */
    ORIGIN_RESTORED,
    ORIGIN_RESTORED_WITH_EDITS,
    ORIGIN_UNFINISHED, /* the journal is still there */
};

/* Waits for the lock on the origin's directory, LOCK_EX or LOCK_SH, and recovers every pull into
 * it. Returns the descriptor that holds the lock, or -1 after reporting. */
int transaction_hold_origin(const struct scratch *scratch, int kind);
/* Recovers each journal in the store whose process has died. A failure is told, but is not ours.
 * `except` is an origin that the caller will hold, or NULL. */
void transaction_recover_all(struct host *host, const char *store, const char *except);
/* The origin must be held. Says what became of it, unless it was changed. */
enum outcome_in_origin transaction_run(struct scratch *scratch, struct journal *journal,
                                       struct scratch_base new_base);
/* Names the files that the steps delete. */
void transaction_name_deleted(const struct scratch *scratch, const change_list *steps);
