/* The way in to bulle gate. */
#pragma once

#include "compiler/cli/program.h"

command_handler command_gate;
