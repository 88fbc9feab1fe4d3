/* The way in to bulle scratch. */
#pragma once

#include "compiler/cli/program.h"

command_handler command_scratch;
/* The part of it that runs a command, which --scratch also asks for. */
command_handler command_run_in_scratch;
