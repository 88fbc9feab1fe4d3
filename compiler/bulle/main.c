/* bulle: compiles a policy and runs a command under it, in one step. */
#include "compiler/bulle/commands.h"
#include "compiler/cli/help.h"

int main(int count, char **arguments, char **environment)
{
    static command_handler *const handlers[COMMAND_COUNT] = {
        [COMMAND_RUN] = command_run,
        [COMMAND_SHOW] = command_show,
        [COMMAND_TRACE] = command_trace,
        [COMMAND_SCRATCH] = command_scratch,
        [COMMAND_SESSION] = command_session,
        [COMMAND_GATE] = command_gate,
        [COMMAND_BUBBLE] = command_bubble,
        [COMMAND_DOCTOR] = command_doctor,
        [COMMAND_CLEAN] = command_clean,
        [COMMAND_PROFILES] = command_profiles,
        [COMMAND_COMPLETION] = completion_print,
        [COMMAND_HELP] = help_by_name,
        [COMMAND_VERSION] = program_print_version,
    };
    (void)count;
    return program_main("bulle", handlers, arguments, environment);
}
