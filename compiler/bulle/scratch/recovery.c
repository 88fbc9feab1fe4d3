#include "compiler/bulle/scratch/recovery.h"

#include "compiler/bulle/scratch/transaction.h"
#include "stub/system/status.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

/* The origin's lock is enough: with it held, a journal is that of a process that has died. */
static bool recover(struct scratch *scratch)
{
    struct report *report = scratch->host->report;
    struct journal journal;
    enum journal_phase phase = journal_find(scratch);
    struct report before = *report;
    if (phase == PHASE_COUNT)
        return true;
    if (!journal_read(scratch, journal_name(phase), &journal) || !archive_open(scratch))
        return false;
    journal.phase = phase;
    enum outcome_in_origin outcome = transaction_resume(scratch, &journal);
    close(scratch->archive);
    if (outcome == ORIGIN_UNFINISHED)
        return false;
    bool is_finished = outcome == ORIGIN_CHANGED || outcome == ORIGIN_CHANGED_WITH_EDITS;
    if (is_finished)
        transaction_name_deleted(scratch, &journal.steps);
    report_note(report, "%s the interrupted %s of scratch %s in %s",
                is_finished ? "finished" : "rolled back", journal_kind(&journal), scratch->id,
                scratch->origin);
    report_flush(report);
    report->errors = before.errors;
    report->status = outcome == ORIGIN_CHANGED_WITH_EDITS ? STATUS_FINDING : before.status;
    return true;
}

/* The lock is on the directory itself, so nothing is left in it. The git that we run inherits it,
 * so one that outlives us still holds the origin. -1 with errno set. */
static int lock_origin(const struct scratch *scratch, int kind)
{
    int lock = open(scratch->origin, O_RDONLY | O_DIRECTORY);
    if (lock < 0 || flock(lock, kind | LOCK_NB) == 0)
        return lock;
    if (errno == EWOULDBLOCK) {
        report_note(scratch->host->report, "waiting for another scratch to be done with %s",
                    scratch->origin);
        report_flush(scratch->host->report);
        if (flock(lock, kind) == 0)
            return lock;
    }
    file_close(lock, false);
    return -1;
}

typedef LIST(struct scratch) scratch_set;

/* `origin` may be NULL for any. */
static scratch_set find_journals(struct host *host, const char *store, const char *origin)
{
    scratch_set found = {0};
    struct scratch scratch;
    text_list ids = host_list(host, store);
    LIST_EACH (id, &ids)
        if (scratch_load(host, store, *id, &scratch) &&
            (!origin || text_equal(origin, scratch.origin)) && scratch.state == SCRATCH_READY &&
            journal_find(&scratch) != PHASE_COUNT)
            LIST_PUSH(host->arena, &found, scratch);
    return found;
}

int recovery_hold_origin(const struct scratch *scratch, int kind)
{
    int lock = lock_origin(scratch, kind);
    if (lock < 0) {
        bool is_gone = errno == ENOENT;
        scratch_fail(scratch, "lock the origin", scratch->origin, "");
        if (is_gone)
            report_hint(scratch->host->report,
                        "if it was moved, move it back, or apply the patch of \"bulle scratch diff "
                        "%s\" there",
                        scratch->id);
        return -1;
    }
    scratch_set found = find_journals(scratch->host, scratch->store, scratch->origin);
    if (found.count && kind != LOCK_EX) {
        close(lock);
        return recovery_hold_origin(scratch, LOCK_EX);
    }
    LIST_EACH (other, &found)
        if (!recover(other)) {
            close(lock);
            return -1;
        }
    return lock;
}

void recovery_run_all(struct host *host, const char *store, const char *except)
{
    struct report before = *host->report;
    scratch_set found = find_journals(host, store, NULL);
    LIST_EACH (scratch, &found) {
        if ((except && text_equal(except, scratch->origin)) || scratch_is_in_use(scratch))
            continue;
        int lock = lock_origin(scratch, LOCK_EX);
        file_close(lock, lock >= 0 && scratch_reload(scratch) && recover(scratch));
    }
    host->report->status = before.status;
    host->report->errors = before.errors;
}
