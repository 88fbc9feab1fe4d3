/* A parsed command line. */
#pragma once

#include "compiler/cli/options.h"

struct request {
    enum command_id command;
    struct layer *flags;
    text_list positionals;
    text_list words; /* after "--" */
    const char
        *repository; /* of a scratch, whose [workspace] entry serves its subdirectories too */
};

/* `arguments` starts after the program's name, and ends with NULL. */
bool request_parse(struct report *report, char *const *arguments, struct request *request);
bool request_has(const struct request *request, enum setting_key key);
/* Removes and returns the first positional if it is one of the command's own words; else NULL. */
const char *request_take_word(struct arena *arena, struct request *request);
/* Reports the command's synopsis as a usage error. */
bool request_misused(struct report *report, const struct request *request);
/* The subcommands of the report's program. */
text_list request_subcommands(const struct report *report);
