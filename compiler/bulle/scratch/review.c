/* What a person can do with a scratch, short of pulling it, and the prompt that offers it all. */
#include "compiler/bulle/scratch/scratch.h"
#include "compiler/host/terminal.h"
#include "compiler/host/write.h"
#include "stub/system/status.h"

#include <unistd.h>

/* On a terminal the command's text could hide part of the diff. A pipe gets the exact patch. */
static bool print_patch(struct host *host, const struct buffer *patch)
{
    struct buffer shown = {.arena = host->arena};
    if (!isatty(STDOUT_FILENO))
        return write_output(host, patch);
    for (const char *at = buffer_text(patch), *end = at + patch->size; at < end; at++) {
        size_t size = strcspn(at, "\t\n");
        buffer_add_text(&shown, text_escape(host->arena, text_copy(host->arena, at, size)));
        at += size;
        buffer_add(&shown, at, *at != '\0');
    }
    return write_output(host, &shown);
}

static bool note_commits(const struct scratch *scratch, const char *what, const char *const *words)
{
    const struct buffer *log = scratch_git(scratch, GIT_IN_CLONE, words);
    text_list lines = text_split(scratch->host->arena, log ? buffer_text(log) : "", '\n');
    LIST_EACH (line, &lines)
        if (**line)
            report_note(scratch->host->report, "%s: %s", what, *line);
    return log && log->size;
}

bool scratch_note_unpulled(const struct scratch *scratch)
{
    bool any = note_commits(scratch, "on another branch",
                            TEXTS("log", "--format=%h %s%d", "--branches", "--not", "HEAD",
                                  "--remotes", scratch->base_commit, "--"));
    any |= note_commits(scratch, "stash", TEXTS("stash", "list"));
    return scratch_note_left_out(scratch) || any;
}

bool scratch_diff(struct scratch *scratch)
{
    const char *tree = scratch_snapshot(scratch);
    const struct buffer *patch =
        tree ? scratch_git(scratch, GIT_IN_CLONE,
                           TEXTS("diff-tree", "-p", "--binary", scratch->base_tree, tree))
             : NULL;
    if (!patch)
        return tree && report_failure(scratch->host->report, STATUS_SETUP, NOWHERE,
                                      "git cannot compare the scratch; its files are in %s",
                                      scratch->clone);
    bool printed = print_patch(scratch->host, patch);

    note_commits(scratch, "new commit",
                 TEXTS("log", "--format=%h %s", "HEAD", "--not", scratch->base_commit, "--"));
    scratch_note_unpulled(scratch);
    return printed;
}

/* This shell is the user's own, with no sandbox. git is kept from treating some directory that the
 * command made as a bare repository, or as the place for hooks that a relative setting names. */
bool scratch_shell(struct scratch *scratch)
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
    report_note(host->report,
                "this shell is not sandboxed, and the files here are the command's; exit to leave");
    report_flush(host->report);
    run_program(host, &run);
    return true;
}

bool scratch_wipe(struct scratch *scratch)
{
    /* The record goes last, so that a wipe that fails can be tried again. */
    if (!write_remove_tree(scratch->host, scratch->clone) ||
        !write_remove_tree(scratch->host, scratch->directory))
        return false;
    report_note(scratch->host->report, "removed scratch %s", scratch->id);
    return true;
}

bool scratch_review(struct scratch *scratch, int terminal)
{
    const char *question = text_format(
        scratch->host->arena,
        "scratch %s: [d] diff   [p] pull   [k] keep   [s] shell   [w] wipe\n> ", scratch->id);
    for (;;) {
        report_flush(scratch->host->report);
        int answer = terminal_ask(terminal, question, "diff pull keep shell wipe");
        if (answer == 'k' || answer < 0)
            return true;
        if (answer == 'w' &&
            terminal_ask(terminal, "Remove it, with all that has not been pulled? [y/n] ",
                         "yes no") == 'y' &&
            scratch_wipe(scratch))
            return false;
        if (answer && answer != 'w')
            (answer == 'd' ? scratch_diff : answer == 'p' ? scratch_pull : scratch_shell)(scratch);
    }
}
