/* The subcommands of bulle. */
#pragma once

#include "compiler/bulle/gate/command.h"
#include "compiler/bulle/scratch/command.h"
#include "compiler/bulle/session/command.h"
#include "compiler/bulle/show/command.h"
#include "compiler/bulle/trace/command.h"

command_handler command_run;
command_handler command_profiles;
command_handler command_doctor;
command_handler command_clean;
command_handler command_bubble;
