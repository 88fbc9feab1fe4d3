/* The one table of commands and options. The parser, the help, the completions and the check of
 * the manual all read it. */
#pragma once

#include "compiler/source/layer.h"

enum command_id {
    COMMAND_RUN,
    COMMAND_SHOW,
    COMMAND_TRACE,
    COMMAND_SCRATCH,
    COMMAND_GATE,
    COMMAND_BUBBLE,
    COMMAND_DOCTOR,
    COMMAND_PROFILES,
    COMMAND_COMPLETION,
    COMMAND_HELP,
    COMMAND_VERSION,
    COMMAND_COMPILE,
    COMMAND_DUMP,
    COMMAND_WHY,
    COMMAND_DIFF,
    COMMAND_CHECK,
    COMMAND_LINK,
    COMMAND_COUNT
};

#define FOR(command) (1U << COMMAND_##command)

struct command {
    const char *program;
    const char *name; /* "" for what the program does with no subcommand */
    const char *synopsis, *summary;
    const char *words; /* its own subcommands, separated by spaces */
};

enum topic {
    TOPIC_GRANTS,
    TOPIC_MODES,
    TOPIC_NETWORK,
    TOPIC_ENV,
    TOPIC_LIMITS,
    TOPIC_CONFIG,
    TOPIC_APPROVALS,
    TOPIC_OTHER,
    TOPIC_OLDER,
    TOPIC_COUNT
};

struct option {
    const char *name;
    char letter;
    /* Names the value; NULL for a switch. In [brackets] it is optional, and follows an "=". With
     * "|" it lists the choices. */
    const char *argument;
    enum setting_key key;
    unsigned commands;
    enum topic topic;
    const char *help;
};

extern const struct command commands[COMMAND_COUNT];
/* Ends with an entry that has no name. */
extern const struct option options[];
