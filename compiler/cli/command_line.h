/* A parsed command line. */
#pragma once

#include "compiler/cli/options.h"
#include "grammar/base/report.h"

/* An option as it was given. */
struct flag {
    const struct option *option;
    const char *value; /* "true" or "false" for a switch */
};

struct command_line {
    enum command_id command;
    LIST(struct flag) flags;
    text_list positionals;
    text_list words; /* after "--" */
};

/* `arguments` starts after the program's name, and ends with NULL. */
bool command_line_parse(struct report *report, char *const *arguments, struct command_line *line);
/* The same, with no word taken for a subcommand. */
bool command_line_parse_as_run(struct report *report, char *const *arguments,
                               struct command_line *line);
/* The last value of an option, or NULL. */
const char *command_line_value(const struct command_line *line, enum option_id id);
text_list command_line_values(struct arena *arena, const struct command_line *line,
                              enum option_id id);
/* Whether it was given, and not as "=false". */
bool command_line_has(const struct command_line *line, enum option_id id);
/* Whether an option sets this key of the policy. */
bool command_line_sets(const struct command_line *line, enum setting_key key);
/* Removes and returns the first positional if it is one of the command's own words; else NULL. */
const char *command_line_take_word(struct arena *arena, struct command_line *line);
/* Reports the command's synopsis as a usage error. */
bool command_line_misused(struct report *report, const struct command_line *line);
/* The subcommands of the report's program. */
text_list command_line_subcommands(const struct report *report);
