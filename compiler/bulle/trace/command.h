/* The way in to bulle trace. */
#pragma once

#include "compiler/cli/program.h"

command_handler command_trace;
