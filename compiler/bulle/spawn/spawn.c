#include "compiler/bulle/spawn/spawn.h"

#include "compiler/cli/program.h"
#include "compiler/host/run.h"
#include "compiler/host/write.h"
#include "stub/blob/blob_file.h"
#include "stub/exec/enforce.h"
#include "stub/system/status.h"

#include <errno.h>
#include <unistd.h>

#if defined(__APPLE__)

/* There is no memfd, so a child feeds a pipe. It is orphaned at once, or the command would inherit
 * it. */
static int hold_in_memory(const struct blob *blob)
{
    int ends[2];
    pid_t child = pipe(ends) < 0 ? -1 : fork();
    if (child == 0)
        _exit(fork() == 0 && (close(ends[0]) < 0 || !write_all(ends[1], blob->bytes, blob->size)));
    if (child < 0)
        return -1;
    close(ends[1]);
    run_wait(child);
    return ends[0];
}

#else

static int hold_in_memory(const struct blob *blob)
{
    return blob_file_seal(blob);
}

#endif

struct spawn spawn_for(struct arena *arena, const struct command_line *line,
                       const struct blob *blob)
{
    return (struct spawn){blob,
                          .strict = command_line_has(line, OPTION_STRICT),
                          .streams = {SPAWN_INHERIT, SPAWN_INHERIT, SPAWN_INHERIT},
                          .kept = command_line_values(arena, line, OPTION_KEEP_FD),
                          .directory = command_line_value(line, OPTION_CWD),
                          .given_paths = command_line_values(arena, line, OPTION_WITH),
                          .status = command_line_value(line, OPTION_STATUS_FD),
                          .is_quiet = command_line_has(line, OPTION_QUIET)};
}

static void add_words(struct arena *arena, text_list *arguments, const char *const *words)
{
    for (; *words; words++)
        LIST_PUSH(arena, arguments, *words);
}

static text_list list_arguments(struct arena *arena, const struct spawn *spawn, int blob)
{
    text_list arguments = {0};

    /* First, so that it hears of any other option that is refused. */
    if (spawn->status)
        add_words(arena, &arguments, TEXTS("--status-fd", spawn->status));
    if (blob >= 0)
        add_words(arena, &arguments, TEXTS("--fd", text_format(arena, "%d", blob)));
    LIST_EACH (number, &spawn->kept)
        add_words(arena, &arguments, TEXTS("--keep-fd", *number));
    if (spawn->strict)
        LIST_PUSH(arena, &arguments, "--strict");
    if (spawn->workspace)
        add_words(arena, &arguments, TEXTS("-C", spawn->workspace));
    if (spawn->directory)
        add_words(arena, &arguments, TEXTS("--cwd", spawn->directory));
    if (spawn->is_quiet)
        LIST_PUSH(arena, &arguments, "--quiet");
    LIST_EACH (given, &spawn->given_paths)
        add_words(arena, &arguments, TEXTS("--with", *given));
    if (spawn->command.count)
        LIST_PUSH(arena, &arguments, "--");
    LIST_EACH (word, &spawn->command)
        LIST_PUSH(arena, &arguments, *word);
    return arguments;
}

bool spawn_arguments(struct host *host, const struct spawn *spawn, int blob, text_list *arguments)
{
    *arguments = list_arguments(host->arena, spawn, blob);
    return spawn->is_within_ceiling || machine_ceiling_admits(host, spawn);
}

static bool arrange_streams(const struct spawn *spawn)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (spawn->streams[stream] != SPAWN_INHERIT && dup2(spawn->streams[stream], stream) < 0)
            return false;
    return !spawn->leaves_terminal || setsid() >= 0;
}

static bool fail(struct host *host, const char *what)
{
    return report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot %s: %s", what,
                          strerror(errno));
}

static void become_stub(struct host *host, const char *stub, struct spawn spawn, int blob)
{
    char *const *environment = jobserver_keep(host, &spawn);
    text_list arguments = {0}, rest;
    if (!spawn_arguments(host, &spawn, blob, &rest))
        return;
    LIST_PUSH(host->arena, &arguments, stub);
    LIST_EACH (argument, &rest)
        LIST_PUSH(host->arena, &arguments, *argument);
    report_flush(host->report);
    run_restore_sigchld(host);
    execve(stub, run_vector(host->arena, &arguments), environment);
    fail(host, text_format(host->arena, "run %s, which must be installed beside bulle", stub));
}

void spawn_exec(struct host *host, const struct spawn *spawn)
{
    const char *stub = host_sibling(host, "bulle-exec");
    int blob = -1;
    report_flush(host->report);
    if (!arrange_streams(spawn)) {
        fail(host, "start the command");
    } else if (!stub) {
        fail(host, "find bulle-exec without /proc");
    } else if ((blob = hold_in_memory(spawn->blob)) < 0) {
        fail(host, "hold the policy in memory");
    } else {
        become_stub(host, stub, *spawn, blob);
        close(blob);
    }
}

void spawn_enforce(struct host *host, struct spawn spawn)
{
#if defined(__linux__)
    text_list arguments;
    char *const *environment = jobserver_keep(host, &spawn);
    if (!spawn_arguments(host, &spawn, -1, &arguments))
        return;
    report_flush(host->report);
    run_restore_sigchld(host);
    enforce_and_exec(spawn.blob, (char **)run_vector(host->arena, &arguments),
                     (char **)environment);
#else
    spawn_exec(host, &spawn);
#endif
}

int spawn_start(struct host *host, const struct spawn *spawn)
{
    report_flush(host->report);
    int child = spawn->relays_signals ? signals_fork_relaying() : fork();
    if (child < 0)
        fail(host, "start the command");
    host->has_launched |= child > 0;
    if (child != 0)
        return child;
    /* A long-lived parent may have met errors before, which are not this launch's. */
    host->report->status = 0;
    host->report->first_error = NULL;
    host->has_launched = false;
    if (!spawn->prepare || spawn->prepare(host, spawn))
        spawn_exec(host, spawn);
    report_flush(host->report);
    program_report_refusal(host, spawn->status);
    _exit(host->report->status ? host->report->status : STATUS_SETUP);
}

text_list spawn_absolute_paths(struct host *host, const struct spawn *spawn)
{
    text_list absolute = {0};
    LIST_EACH (given, &spawn->given_paths) {
        const char *name = text_until(host->arena, *given, "="), *rest = *given + strlen(name);
        LIST_PUSH(host->arena, &absolute,
                  *rest && rest[1]
                      ? text_format(host->arena, "%s=%s", name, host_absolute(host, rest + 1))
                      : *given);
    }
    return absolute;
}
