/* bulle: compiles a policy and runs a command under it, in one step. */
#include "compiler/cli/help.h"
#include "compiler/driver/driver.h"

int main(int count, char **arguments, char **environment)
{
    static command_handler *const handlers[COMMAND_COUNT] = {
        [COMMAND_RUN] = driver_run,
        [COMMAND_SHOW] = driver_show,
        [COMMAND_TRACE] = driver_trace,
        [COMMAND_SCRATCH] = driver_scratch,
        [COMMAND_GATE] = driver_gate,
        [COMMAND_BUBBLE] = driver_bubble,
        [COMMAND_DOCTOR] = driver_doctor,
        [COMMAND_PROFILES] = driver_profiles,
        [COMMAND_COMPLETION] = completion_print,
        [COMMAND_HELP] = help_by_name,
        [COMMAND_VERSION] = program_print_version,
    };
    (void)count;
    return program_main("bulle", handlers, arguments, environment);
}
