/* Changes the origin under a journal, and resumes one that was cut short.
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

/* The origin must be held. Says what became of it, unless it was changed. */
enum outcome_in_origin transaction_run(struct scratch *scratch, struct journal *journal,
                                       struct scratch_base new_base);
/* Likewise, for a journal that was read back. It says only that one is still unfinished. */
enum outcome_in_origin transaction_resume(struct scratch *scratch, struct journal *journal);
/* Names the files that the steps delete. */
void transaction_name_deleted(const struct scratch *scratch, const change_list *steps);
