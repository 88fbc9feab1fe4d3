#include "compiler/bulle/scratch/transaction.h"

#include "compiler/bulle/scratch/history.h"
#include "compiler/bulle/scratch/steps.h"
#include "stub/system/status.h"

#include <errno.h>
#include <unistd.h>

struct transaction {
    struct scratch *scratch;
    struct journal *journal;
    struct staging staging;
    bool is_unchecked; /* it is resumed, and the user may have undone a part, as by git reset --hard
                        */
};

static bool advance(struct transaction *transaction, enum journal_phase phase)
{
    return journal_advance(transaction->scratch, transaction->journal, phase);
}

/* `git clean -x` may have removed it since the crash. */
static bool resume_staging(struct staging *staging)
{
    return staging->directory >= 0 || staging_open(staging) ||
           (errno == ENOENT ? staging_recreate(staging)
                            : scratch_fail(staging->scratch, "open the staged files in",
                                           staging->scratch->origin, ""));
}

enum head_place { HEAD_UNKNOWN, HEAD_NOT_MOVED, HEAD_MOVED, HEAD_ELSEWHERE };

/* After a crash the user may have gone on committing. */
static enum head_place locate_head(const struct transaction *transaction)
{
    const struct journal *journal = transaction->journal;
    struct head_move now;
    bool is_past = false;
    if (!history_read_head(transaction->scratch, &now))
        return HEAD_UNKNOWN;
    bool is_on_branch = text_equal(now.branch, journal->head.branch);
    if (is_on_branch && text_equal(now.from, journal->head.from))
        return HEAD_NOT_MOVED;
    if (!journal->is_undo &&
        !history_is_ancestor(transaction->scratch, journal->head.to, now.from, &is_past))
        return HEAD_UNKNOWN;
    return is_past || text_equal(now.from, journal->head.to) ? HEAD_MOVED : HEAD_ELSEWHERE;
}

/* A lock file would stop a rollback as well, and once it is gone the rest can be done. */
static bool is_locked(const struct transaction *transaction)
{
    const char *lock = history_find_lock(transaction->scratch, &transaction->journal->head);
    if (lock)
        scratch_refuse(transaction->scratch,
                       "%s exists; if no git is running in the origin, remove it", lock);
    return lock != NULL;
}

/* An index that is in someone's way is not worth holding the files back for. */
static bool restore_index(struct transaction *transaction)
{
    const struct head_move *head = &transaction->journal->head;
    struct head_move now;
    if (!history_moves(head))
        return true;
    if (!history_read_head(transaction->scratch, &now))
        return false;
    /* Only the commit counts, since a switch to another branch there keeps the index. */
    if (!text_equal(now.from, head->from))
        return true;
    struct head_move index = journal_index_move(transaction->journal);
    if (history_switch_index(transaction->scratch, index.to, index.from) &&
        (transaction->journal->is_undo ||
         history_mark_skipped(transaction->scratch, &index.skipped)))
        return true;
    if (is_locked(transaction))
        return false;
    report_warning(transaction->scratch->host->report, NOWHERE,
                   "the origin's index may still have the %s's changes; git reset takes them out, "
                   "and any version of yours that is only staged",
                   journal_kind(transaction->journal));
    return transaction->staging.has_left_edits = true;
}

/* Removing the staged files before the index is written makes room for it on a full disk. */
static enum outcome_in_origin roll_back(struct transaction *transaction)
{
    struct journal *journal = transaction->journal;
    struct staging *staging = &transaction->staging;
    bool has_begun = journal->phase != PHASE_STAGING;
    if (has_begun && journal->phase != PHASE_UNSTAGING &&
        !((journal->phase == PHASE_REVERTING || advance(transaction, PHASE_REVERTING)) &&
          resume_staging(staging) && steps_revert(staging) &&
          advance(transaction, PHASE_UNSTAGING)))
        return ORIGIN_UNFINISHED;
    if (!staging_remove(staging) || (has_begun && !restore_index(transaction)) ||
        !journal_discard(transaction->scratch, journal))
        return ORIGIN_UNFINISHED;
    return staging->has_left_edits ? ORIGIN_RESTORED_WITH_EDITS : ORIGIN_RESTORED;
}

static enum outcome_in_origin finish(struct transaction *transaction)
{
    struct staging *staging = &transaction->staging;
    staging->has_left_edits |= transaction->is_unchecked && !steps_are_in_place(staging);
    bool is_cleared =
        staging->directory >= 0 || staging_open(staging)
            ? steps_finish(staging)
            : errno == ENOENT || scratch_fail(staging->scratch, "open the staged files in",
                                              staging->scratch->origin, "");
    if (!is_cleared || !staging_remove(staging) ||
        !journal_commit(transaction->scratch, transaction->journal))
        return ORIGIN_UNFINISHED;
    return staging->has_left_edits ? ORIGIN_CHANGED_WITH_EDITS : ORIGIN_CHANGED;
}

enum next_move { GO_ON, GO_BACK, STOP };

static enum next_move refuse_moved_head(const struct transaction *transaction)
{
    scratch_refuse(transaction->scratch, "the origin's HEAD was moved in the meantime");
    return GO_BACK;
}

static enum next_move switch_index(struct transaction *transaction)
{
    struct head_move index = journal_index_move(transaction->journal);
    enum head_place place = locate_head(transaction);
    if (place != HEAD_NOT_MOVED)
        return place == HEAD_UNKNOWN ? STOP : refuse_moved_head(transaction);
    bool is_switched = history_switch_index(transaction->scratch, index.from, index.to) &&
                       (!transaction->journal->is_undo ||
                        history_mark_skipped(transaction->scratch, &index.skipped));
    return is_switched ? GO_ON : is_locked(transaction) ? STOP : GO_BACK;
}

/* A pull that is not all there must not count as done, or the next would find nothing new. */
static bool is_still_whole(struct transaction *transaction)
{
    const struct head_move *head = &transaction->journal->head;
    struct head_move index = journal_index_move(transaction->journal);
    bool needs_check = transaction->is_unchecked;
    transaction->is_unchecked = false;
    return !needs_check ||
           (steps_are_in_place(&transaction->staging) &&
            (!history_moves(head) || history_index_is_switched(transaction->scratch, &index)));
}

/* git can fail after it has moved HEAD, so only a look at HEAD decides. */
static enum next_move move_head(struct transaction *transaction)
{
    const struct journal *journal = transaction->journal;
    const char *reason =
        text_concat(transaction->scratch->host->arena, "bulle scratch ", journal_kind(journal));
    enum head_place place = locate_head(transaction);
    if (place == HEAD_NOT_MOVED && !is_still_whole(transaction))
        return GO_BACK;
    if (place == HEAD_NOT_MOVED)
        place = history_move_head(transaction->scratch, &journal->head, reason)
                    ? HEAD_MOVED
                    : locate_head(transaction);
    if (place == HEAD_NOT_MOVED)
        return is_locked(transaction) ? STOP : GO_BACK;
    return place == HEAD_MOVED     ? GO_ON
           : place == HEAD_UNKNOWN ? STOP
                                   : refuse_moved_head(transaction);
}

static enum next_move do_phase(struct transaction *transaction)
{
    bool moves = history_moves(&transaction->journal->head);
    switch (transaction->journal->phase) {
    case PHASE_STAGING:
        return staging_create(&transaction->staging) ? GO_ON : GO_BACK;
    case PHASE_INDEX:
        return moves ? switch_index(transaction) : GO_ON;
    case PHASE_FILES:
        return !resume_staging(&transaction->staging) ? STOP
               : steps_take(&transaction->staging)    ? GO_ON
                                                      : GO_BACK;
    case PHASE_HEAD:
        return moves ? move_head(transaction) : is_still_whole(transaction) ? GO_ON : GO_BACK;
    default:
        return GO_BACK;
    }
}

static enum outcome_in_origin go_on(struct transaction *transaction)
{
    while (transaction->journal->phase != PHASE_FINISHING) {
        enum next_move move = do_phase(transaction);
        if (move == GO_BACK)
            return roll_back(transaction);
        if (move == STOP || !advance(transaction, transaction->journal->phase + 1))
            return ORIGIN_UNFINISHED;
    }
    return finish(transaction);
}

static enum outcome_in_origin resume(struct transaction *transaction)
{
    /* One that had changed nothing yet is rolled back, since it may have been stopped on purpose.
     */
    transaction->is_unchecked = true;
    return transaction->journal->phase == PHASE_STAGING ? roll_back(transaction)
                                                        : go_on(transaction);
}

static enum outcome_in_origin drive(struct scratch *scratch, struct journal *journal,
                                    enum outcome_in_origin (*how)(struct transaction *transaction))
{
    struct transaction transaction = {
        scratch,
        journal,
        {scratch, &journal->steps, open(scratch->origin, O_ROOT), .directory = -1},
        false};
    enum outcome_in_origin outcome = ORIGIN_UNFINISHED;
    if (transaction.staging.origin >= 0 || scratch_fail(scratch, "open", scratch->origin, ""))
        outcome = how(&transaction);
    file_close(transaction.staging.origin, file_close(transaction.staging.directory, true));
    if (outcome == ORIGIN_UNFINISHED)
        scratch_refuse(scratch,
                       "the %s of scratch %s into %s is unfinished; once the cause is gone, "
                       "any scratch command finishes it or rolls it back",
                       journal_kind(journal), scratch->id, scratch->origin);
    return outcome;
}

enum outcome_in_origin transaction_run(struct scratch *scratch, struct journal *journal,
                                       struct scratch_base new_base)
{
    if (!journal_begin(scratch, journal, new_base))
        return ORIGIN_RESTORED;
    enum outcome_in_origin outcome = drive(scratch, journal, go_on);
    if (outcome == ORIGIN_RESTORED || outcome == ORIGIN_RESTORED_WITH_EDITS)
        report_note(scratch->host->report, "the %s was rolled back%s", journal_kind(journal),
                    outcome == ORIGIN_RESTORED ? "" : ", but for what is named above");
    return outcome;
}

enum outcome_in_origin transaction_resume(struct scratch *scratch, struct journal *journal)
{
    return drive(scratch, journal, resume);
}

void transaction_name_deleted(const struct scratch *scratch, const change_list *steps)
{
    LIST_EACH (step, steps)
        if (step->before.kind != VERSION_ABSENT && step->after.kind != step->before.kind)
            report_note(scratch->host->report, "%s %s%s",
                        step->after.kind == VERSION_ABSENT ? "deleted" : "replaced", step->path,
                        step->before.kind == VERSION_DIRECTORY ? "/" : "");
}
