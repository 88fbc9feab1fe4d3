/* The subcommands of bulle. */
#pragma once

#include "compiler/cli/program.h"

command_handler driver_run;
command_handler driver_show;
command_handler driver_profiles;
command_handler driver_doctor;
command_handler driver_bubble;
command_handler driver_gate;
command_handler driver_trace;
command_handler driver_scratch;
/* The part of it that runs a command, which --scratch also asks for. */
command_handler driver_run_in_scratch;
