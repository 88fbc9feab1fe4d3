/* What main does for both bulle and bullec. */
#pragma once

#include "compiler/cli/command_line.h"
#include "compiler/host/host.h"

/* Returns the exit status, or 0 to let an error in the report decide it. */
typedef int command_handler(struct host *host, struct command_line *line);

int program_main(const char *name, command_handler *const handlers[COMMAND_COUNT], char **arguments,
                 char **environment);
/* Writes the report's first error, if nothing was launched, to --status-fd: `text`, or NULL. */
void program_report_refusal(const struct host *host, const char *text);
/* Whether output to this descriptor should be coloured. */
bool program_wants_colour(const struct host *host, int descriptor);
int program_print_version(struct host *host, struct command_line *line);
