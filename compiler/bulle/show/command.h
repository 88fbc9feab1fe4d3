/* The way in to bulle show. */
#pragma once

#include "compiler/cli/program.h"

command_handler command_show;
