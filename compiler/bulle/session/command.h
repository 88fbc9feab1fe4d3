/* bulle session: one sandbox that stays, and commands that start inside it. */
#pragma once

#include "compiler/cli/program.h"

command_handler command_session;
