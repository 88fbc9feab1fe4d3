/* pull and undo. Each plans all of its work before it does any, so a conflict changes nothing. */
#include "compiler/bulle/scratch/history.h"
#include "compiler/bulle/scratch/plan.h"
#include "compiler/bulle/scratch/transaction.h"
#include "stub/system/status.h"

#include <unistd.h>

static bool refuse_conflicts(const struct scratch *scratch, const struct plan *plan,
                             const char *summary)
{
    if (plan->conflicts.count)
        scratch_refuse(scratch, "%s", summary);
    LIST_EACH (conflict, &plan->conflicts)
        report_hint(scratch->host->report, "%s", *conflict);
    return !plan->conflicts.count;
}

static void advise_on_conflict(const struct scratch *scratch, const struct changes *changes)
{
    struct report *report = scratch->host->report;
    report_hint(report,
                "settle each in the origin or in \"bulle scratch shell %s\", and pull again",
                scratch->id);
    if (!changes->has_git)
        return;
    /* A merge by hand would write what the pull refuses to. */
    if (*changes->commit && !history_spares_protected(scratch, GIT_IN_CLONE, changes->commit))
        return;
    report_hint(report, "or commit on both sides, and merge by hand in %s:", scratch->origin);
    history_advise_merge_by_hand(scratch);
    report_hint(report, "before that, move aside any file above that git ignores in the origin, "
                        "since git overwrites it without asking");
}

static void name_what_went(const struct scratch *scratch, const struct plan *plan)
{
    transaction_name_deleted(scratch, &plan->steps);
    LIST_EACH (path, &plan->kept_directories)
        report_note(scratch->host->report, "kept %s/, which has other files in the origin", *path);
}

/* These files get no stamp, since they could be written again within the same tick of the clock. */
static bool store_new_base(struct scratch *scratch, struct changes *changes,
                           struct scratch_base *base)
{
    *base = scratch->base;
    base->commit = *changes->commit ? changes->commit : base->commit;
    LIST_EACH (change, &changes->list)
        base_set(scratch->host->arena, &changes->base, change->path, change->after,
                 (struct stamp){0});
    return base_store(scratch, &changes->base, base);
}

/* With nothing to do in the origin, the last pull stays the one that an undo takes back. */
static bool move_base_alone(struct scratch *scratch, struct changes *changes)
{
    struct scratch_base base;
    if (!changes->list.count &&
        (!*changes->commit || text_equal(changes->commit, scratch->base.commit)))
        return true;
    return store_new_base(scratch, changes, &base) &&
           (fsync(scratch->archive) == 0 ||
            scratch_fail(scratch, "write", scratch->directory, ".archive")) &&
           scratch_write_record(scratch, ".record", base, true);
}

static bool plan_pull(struct scratch *scratch, struct changes *changes, struct plan *plan,
                      struct journal *journal)
{
    if (!changes_find(scratch, changes) || !history_clone_is_ready(scratch, changes) ||
        !history_read_head(scratch, &journal->head) ||
        !plan_make(scratch, &changes->list, true, plan) ||
        !history_origin_is_ready(scratch, &plan->steps))
        return false;
    if (!refuse_conflicts(scratch, plan,
                          "the scratch conflicts with the origin, which is untouched")) {
        advise_on_conflict(scratch, changes);
        return false;
    }
    journal->steps = plan->steps;
    return history_plan(scratch, changes, &journal->head) &&
           history_can_move(scratch, &journal->head) &&
           history_record_index(scratch, &journal->head);
}

static enum outcome_in_origin carry_out(struct scratch *scratch, struct changes *changes,
                                        struct journal *journal)
{
    struct scratch_base base;
    if (!journal->steps.count && !history_moves(&journal->head))
        return move_base_alone(scratch, changes) ? ORIGIN_CHANGED : ORIGIN_RESTORED;
    return store_new_base(scratch, changes, &base) ? transaction_run(scratch, journal, base)
                                                   : ORIGIN_RESTORED;
}

static bool was_changed(enum outcome_in_origin outcome)
{
    return outcome == ORIGIN_CHANGED || outcome == ORIGIN_CHANGED_WITH_EDITS;
}

static bool has_no_edits(const struct scratch *scratch, enum outcome_in_origin outcome)
{
    return outcome == ORIGIN_CHANGED ||
           scratch_refuse(scratch, "files were changed in the meantime; look at those named above");
}

bool scratch_pull(struct scratch *scratch)
{
    struct report *report = scratch->host->report;
    struct changes changes;
    struct plan plan = {0};
    struct journal journal = {.old_base = scratch->base};
    enum outcome_in_origin outcome = plan_pull(scratch, &changes, &plan, &journal)
                                         ? carry_out(scratch, &changes, &journal)
                                         : ORIGIN_RESTORED;
    if (outcome == ORIGIN_RESTORED)
        report_note(report, "nothing was pulled, and the scratch is kept");
    if (!was_changed(outcome))
        return false;
    name_what_went(scratch, &plan);
    if (journal.steps.count || history_moves(&journal.head))
        report_note(
            report,
            "pulled into %s; until the scratch is wiped, \"bulle scratch undo %s\" takes that back",
            scratch->origin, scratch->id);
    else
        report_note(report, "nothing new for %s", scratch->origin);
    return (changes_name_left_behind(scratch, &changes) ||
            scratch_refuse(scratch,
                           "not all was pulled; copy what you need before you wipe the scratch")) &&
           has_no_edits(scratch, outcome);
}

/* An undo is the pull's steps the other way round, planned afresh but never merged. */
static bool plan_undo(struct scratch *scratch, const struct journal *pull, struct plan *plan,
                      struct journal *journal)
{
    change_list reversed = {0};
    LIST_EACH (step, &pull->steps)
        LIST_PUSH(scratch->host->arena, &reversed,
                  (struct change){step->path, step->after, step->before});
    if (!history_read_head(scratch, &journal->head) || !history_origin_is_ready(scratch, &reversed))
        return false;
    if (!text_equal(journal->head.branch, pull->head.branch))
        return scratch_refuse(scratch, "the pull was into %s, and the origin has left that",
                              *pull->head.branch ? pull->head.branch : "a detached HEAD");
    if (!text_is_among(journal->head.from, TEXTS(pull->head.to, pull->head.from)))
        return scratch_refuse(scratch,
                              "an undo would lose later work: HEAD has moved since the pull");
    journal->head.to = pull->head.from;
    if (!history_recall_index(scratch, &pull->head, &journal->head) ||
        !plan_make(scratch, &reversed, false, plan))
        return false;
    journal->steps = plan->steps;
    struct head_move index = journal_index_move(journal);
    return refuse_conflicts(scratch, plan, "an undo would lose later work") &&
           history_can_move(scratch, &index);
}

bool scratch_undo(struct scratch *scratch)
{
    struct report *report = scratch->host->report;
    struct journal pull, journal = {.is_undo = true, .old_base = scratch->base};
    struct plan plan = {0};
    if (!scratch_has_file(scratch, ".undo"))
        return scratch_refuse(scratch, "scratch %s has no pull to undo", scratch->id);
    enum outcome_in_origin outcome =
        journal_read(scratch, ".undo", &pull) && plan_undo(scratch, &pull, &plan, &journal)
            ? transaction_run(scratch, &journal, pull.old_base)
            : ORIGIN_RESTORED;
    if (outcome == ORIGIN_RESTORED)
        report_note(report, "nothing was undone");
    if (!was_changed(outcome))
        return false;
    name_what_went(scratch, &plan);
    report_note(report, "undid the last pull of scratch %s in %s; it can be pulled again",
                scratch->id, scratch->origin);
    return has_no_edits(scratch, outcome);
}
