#include "compiler/cli/program.h"

#include "compiler/cli/help.h"
#include "compiler/host/write.h"
#include "stub/blob.h"
#include "stub/status.h"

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

int program_print_version(struct host *host, struct request *request)
{
    struct buffer text = {.arena = host->arena};
    buffer_format(&text, "%s %s (blob format %d)\n", commands[request->command].program,
                  BULLE_VERSION, BLOB_VERSION);
    write_output(host, &text);
    return 0;
}

/* Anyone can read our arguments while we run, so the values of variables are moved out of them. */
static void blank_values(struct arena *arena, struct layer *flags)
{
    LIST_EACH (flag, &flags->settings) {
        char *equals = flag->key == SETTING_ENV ? strchr(flag->value, '=') : NULL;
        if (equals) {
            flag->value = text_duplicate(arena, flag->value);
            memset(equals + 1, '*', strlen(equals + 1));
        }
    }
}

int program_main(const char *name, command_handler *const handlers[COMMAND_COUNT], char **arguments,
                 char **environment)
{
    struct arena arena = {.is_first_user = true, .exhausted = exit_without_memory};
    struct report report = report_start(&arena, name);
    struct host host = host_start(&report, environment);
    struct request request;
    int status = 0;
    report.colour = program_wants_colour(&host, STDERR_FILENO);
    if (request_parse(&report, arguments + (*arguments != NULL), &request)) {
        blank_values(&arena, request.flags);
        command_handler *handler = request_has(&request, SETTING_HELP) ? help_for_command
                                   : request_has(&request, SETTING_VERSION)
                                       ? program_print_version
                                       : handlers[request.command];
        status = handler(&host, &request);
    }
    report_flush(&report);
    arena_release(&arena);
    return status ? status : report.status;
}
