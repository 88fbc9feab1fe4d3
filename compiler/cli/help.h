/* Help and shell completions, made from the option table. */
#pragma once

#include "compiler/cli/program.h"

/* --help */
command_handler help_for_command;
/* bulle help [SUBCOMMAND|TOPIC] */
command_handler help_by_name;
/* bulle completion SHELL */
command_handler completion_print;

/* What `bulle help` can explain. */
text_list help_names(struct host *host);
