/* What a person can do with a scratch, what each action needs first, and the prompt. */
#include "compiler/bulle/scratch/git.h"
#include "compiler/bulle/scratch/journal.h"
#include "compiler/bulle/scratch/recovery.h"
#include "compiler/host/terminal.h"
#include "compiler/host/write.h"
#include "stub/system/status.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

/* This shell is the user's own, with no sandbox. git is kept from treating some directory that the
 * command made as a bare repository, or as the place for hooks that a relative setting names. */
static bool open_shell(struct scratch *scratch)
{
    struct host *host = scratch->host;
    const char *shell = host_variable(host, "SHELL");
    text_list environment = {0};
    struct run run = {.environment = &environment, .directory = scratch->clone};
    LIST_PUSH(host->arena, &run.arguments, shell && *shell == '/' ? shell : "/bin/sh");
    LIST_PUSH(host->arena, &environment,
              "GIT_CONFIG_PARAMETERS='safe.bareRepository=explicit' 'core.hooksPath=/dev/null'");
    for (char *const *variable = host->environment; *variable; variable++)
        if (!text_starts_with(*variable, "GIT_CONFIG_PARAMETERS="))
            LIST_PUSH(host->arena, &environment, *variable);
    scratch_warn_of_repositories(scratch);
    report_note(host->report,
                "this shell is not sandboxed, and the files here are the command's; exit to leave");
    report_flush(host->report);
    run_program(host, &run);
    return true;
}

static bool wipe(struct scratch *scratch)
{
    if (!scratch_remove(scratch))
        return false;
    report_note(scratch->host->report, "removed scratch %s", scratch->id);
    return true;
}

static const char *flaw_of(const struct scratch *scratch)
{
    return scratch->state == SCRATCH_HALF_WIPED  ? "was partly wiped"
           : scratch->state == SCRATCH_HALF_MADE ? "was never completed"
                                                 : NULL;
}

static bool is_whole(const struct scratch *scratch)
{
    return !flaw_of(scratch) || scratch_refuse(scratch, "scratch %s %s, and can only be wiped",
                                               scratch->id, flaw_of(scratch));
}

/* The record is read again before the archive is cut to it, since the action may have moved it. */
static bool with_archive(struct scratch *scratch, bool (*act)(struct scratch *scratch))
{
    if (!scratch_reload(scratch) || !archive_open(scratch))
        return false;
    bool done = git_make_tools(scratch) &&
                (scratch->state != SCRATCH_FORMAT_1 || scratch_upgrade(scratch)) && act(scratch);
    git_remove_tools(scratch);
    if (journal_find(scratch) == PHASE_COUNT && scratch_reload(scratch))
        archive_trim(scratch);
    return file_close(scratch->archive, done);
}

/* Recovery may do all that an undo is asked for, by finishing an undo or by rolling a pull back. A
 * second undo would then take back an earlier pull. */
static bool change_origin(struct scratch *scratch, bool is_undo)
{
    struct journal pending;
    enum journal_phase phase = is_undo ? journal_find(scratch) : PHASE_COUNT;
    bool was_pending = phase != PHASE_COUNT && journal_read(scratch, journal_name(phase), &pending);
    int lock = recovery_hold_origin(scratch, LOCK_EX);
    bool is_held = lock >= 0 && scratch_reload(scratch),
         is_done =
             was_pending && pending.is_undo == (scratch->base.offset != pending.old_base.offset);
    if (file_close(lock, is_held && (is_done ||
                                     with_archive(scratch, is_undo ? scratch_undo : scratch_pull))))
        return true;
    scratch->host->report->status = STATUS_FINDING;
    return false;
}

/* With its origin gone, a journal has nothing left to mend. */
static bool settle_journal(const struct scratch *scratch)
{
    if (flaw_of(scratch) || journal_find(scratch) == PHASE_COUNT)
        return true;
    if (access(scratch->origin, F_OK) < 0 && errno == ENOENT) {
        report_warning(scratch->host->report, NOWHERE,
                       "a pull or undo in %s was interrupted; if you moved that directory, it may "
                       "hold only some of the changes",
                       scratch->origin);
        return true;
    }
    int lock = recovery_hold_origin(scratch, LOCK_EX);
    return file_close(lock, lock >= 0);
}

bool scratch_act(struct scratch *scratch, const char *action)
{
    bool is_undo = text_equal(action, "undo"),
         changes_origin = is_undo || text_equal(action, "pull");
    recovery_run_all(scratch->host, scratch->store,
                     changes_origin || journal_find(scratch) != PHASE_COUNT ? scratch->origin
                                                                            : NULL);
    if (changes_origin)
        return is_whole(scratch) && scratch_disarm(scratch) && change_origin(scratch, is_undo);
    if (!settle_journal(scratch))
        return false;
    if (text_equal(action, "wipe"))
        return wipe(scratch);
    return is_whole(scratch) && scratch_disarm(scratch) &&
           (text_equal(action, "diff") ? with_archive(scratch, scratch_diff) : open_shell(scratch));
}

bool scratch_review(struct scratch *scratch, int terminal)
{
    const char *question = text_format(
        scratch->host->arena,
        "scratch %s: [d] diff   [p] pull   [u] undo   [k] keep   [s] shell   [w] wipe\n> ",
        scratch->id);
    for (;;) {
        report_flush(scratch->host->report);
        int answer = terminal_ask(terminal, question, "diff pull undo keep shell wipe");
        if (answer == 'k' || answer < 0)
            return true;
        if (answer == 'w' &&
            terminal_ask(terminal, "Remove it, with all that has not been pulled? [y/n] ",
                         "yes no") == 'y' &&
            scratch_act(scratch, "wipe"))
            return false;
        for (const char *const *action = TEXTS("diff", "pull", "undo", "shell"); *action; action++)
            if (answer == **action)
                scratch_act(scratch, *action);
    }
}

/* A bulle that was killed could not reset the git settings, and a listed path invites a visit. */
static void warn_of_state(struct scratch *scratch)
{
    struct report *report = scratch->host->report;
    int status = report->status;
    if (flaw_of(scratch)) {
        report_warning(report, NOWHERE, "scratch %s %s", scratch->id, flaw_of(scratch));
        return;
    }
    if (scratch_has_file(scratch, ".running")) {
        if (!scratch_try_lock(scratch))
            report_warning(report, NOWHERE,
                           "scratch %s is in use, and git in it would obey its command's settings",
                           scratch->id);
        else if (scratch_disarm(scratch))
            report_warning(
                report, NOWHERE,
                "the run in scratch %s was cut short; its git settings are reset only now",
                scratch->id);
    }
    scratch_warn_of_repositories(scratch);
    report->status = status;
}

void scratch_list(struct host *host, const char *store)
{
    struct scratch scratch;
    struct buffer text = {.arena = host->arena};
    recovery_run_all(host, store, NULL);
    text_list ids = host_list(host, store);
    LIST_EACH (id, &ids)
        if (scratch_load(host, store, *id, &scratch)) {
            buffer_add_line(&text, "%s  %s  (from %s)", scratch.id, scratch.clone, scratch.origin);
            warn_of_state(&scratch);
        } else {
            scratch_is_shut(host, store, *id);
        }
    if (!text.size && !host->report->status)
        report_note(host->report, "there is no scratch");
    write_output(host, &text);
}
