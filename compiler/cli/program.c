#include "compiler/cli/program.h"

#include "compiler/cli/help.h"
#include "compiler/host/run.h"
#include "compiler/host/write.h"
#include "compiler/source/catalog.h"
#include "grammar/quantity/quantity.h"
#include "stub/blob/blob.h"
#include "stub/system/events.h"
#include "stub/system/status.h"

#include <stdio.h>
#include <unistd.h>

static void exit_without_memory(void)
{
    fputs("bulle: error: out of memory\n", stderr);
    _exit(STATUS_SETUP);
}

bool program_wants_colour(const struct host *host, int descriptor)
{
    const char *terminal = host_variable(host, "TERM");
    return !host_variable(host, "NO_COLOR") && !(terminal && text_equal(terminal, "dumb")) &&
           isatty(descriptor);
}

int program_print_version(struct host *host, struct command_line *line)
{
    struct buffer text = {.arena = host->arena};
    buffer_format(&text, "%s %s (blob format %d)\n", commands[line->command].program, BULLE_VERSION,
                  BLOB_VERSION);
    write_output(host, &text);
    return 0;
}

/* Anyone can read our arguments while we run, so the values of variables are moved out of them. */
static void blank_values(struct arena *arena, struct command_line *line)
{
    LIST_EACH (flag, &line->flags) {
        char *equals = flag->option->key == SETTING_ENV ? strchr(flag->value, '=') : NULL;
        if (equals) {
            flag->value = text_duplicate(arena, flag->value);
            memset(equals + 1, '*', strlen(equals + 1));
        }
    }
}

static bool is_later_subcommand(const char *word)
{
    return text_equal(word, commands[COMMAND_CLEAN].name) ||
           text_equal(word, commands[COMMAND_SESSION].name);
}

/* "session run NAME -- COMMAND" was never a valid run, having one word too many. */
static bool may_be_run(const struct command_line *line)
{
    return is_later_subcommand(commands[line->command].name) &&
           (line->command != COMMAND_SESSION || !line->positionals.count ||
            !text_is_among(*line->positionals.items, TEXTS("start", "run", "stop", "list")));
}

/* Before there was a subcommand of that name, "bulle clean" ran the user's own profile, and with a
 * command it could also name a workspace. It still does, and so does "bulle session". */
static bool parse(struct host *host, char *const *arguments, struct command_line *line)
{
    struct report silent = report_start(host->arena, host->report->program);
    struct host quiet = host_start(&silent, host->environment);
    struct config config;
    bool has_such_word = false;
    for (char *const *word = arguments; *word && !text_equal(*word, "--"); word++)
        has_such_word |= is_later_subcommand(*word);
    if (has_such_word)
        command_line_parse(&silent, arguments, line);
    const char *name = has_such_word && may_be_run(line) ? commands[line->command].name : NULL;
    if (name && command_line_parse_as_run(&silent, arguments, line) &&
        (line->words.count ||
         (config_load(&quiet, command_line_value(line, OPTION_CONFIG), &config) &&
          catalog_has(&quiet, &config, name))))
        return command_line_parse_as_run(host->report, arguments, line);
    return command_line_parse(host->report, arguments, line);
}

void program_report_refusal(const struct host *host, const char *text)
{
    uint64_t descriptor;
    if (text && host->report->first_error && !host->has_launched &&
        quantity_parse(text, QUANTITY_COUNT, INT32_MAX, &descriptor) && descriptor > STDERR_FILENO)
        event_write_refusal_json((int)descriptor, host->report->status, host->report->first_error);
}

int program_main(const char *name, command_handler *const handlers[COMMAND_COUNT], char **arguments,
                 char **environment)
{
    struct arena arena = {.is_first_user = true, .exhausted = exit_without_memory};
    struct report report = report_start(&arena, name);
    struct host host = host_start(&report, environment);
    struct command_line line;
    int status = 0;
    run_prepare_process(&host);
    report.colour = program_wants_colour(&host, STDERR_FILENO);
    if (parse(&host, arguments + (*arguments != NULL), &line)) {
        blank_values(&arena, &line);
        report.omits_notes = command_line_has(&line, OPTION_QUIET);
        command_handler *handler = command_line_has(&line, OPTION_HELP) ? help_for_command
                                   : command_line_has(&line, OPTION_VERSION)
                                       ? program_print_version
                                       : handlers[line.command];
        status = handler(&host, &line);
    }
    report_flush(&report);
    program_report_refusal(&host, command_line_value(&line, OPTION_STATUS_FD));
    arena_release(&arena);
    return status ? status : report.status;
}
