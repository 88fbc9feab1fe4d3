/* The one table of commands and options. The parser, the help, the completions and the check of
 * the manual all read it. */
#pragma once

#include "compiler/source/keys.h"

#include <stddef.h>

enum command_id {
    COMMAND_RUN,
    COMMAND_SHOW,
    COMMAND_TRACE,
    COMMAND_SCRATCH,
    COMMAND_GATE,
    COMMAND_SESSION,
    COMMAND_BUBBLE,
    COMMAND_DOCTOR,
    COMMAND_CLEAN,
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
    COMMAND_SIGN,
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

/* What an option means. */
enum option_id {
    OPTION_POLICY_KEY, /* it sets a key of the policy */
    OPTION_FULL_AUTO,
    OPTION_BYPASS,
    OPTION_YOLO,
    OPTION_BUBBLE,
    OPTION_BIN,
    OPTION_NO_SYMLINKS,
    OPTION_DRY_RUN,
    OPTION_OVERRIDE,
    OPTION_RULES,
    OPTION_IGNORE_RULES,
    OPTION_REQUEST_APPROVAL,
    OPTION_CHECK,
    OPTION_SERVE,
    OPTION_HOOK,
    OPTION_INSTALL,
    OPTION_UNINSTALL,
    OPTION_CONFINE,
    OPTION_LOG,
    OPTION_BLOB,
    OPTION_SUGGEST,
    OPTION_SCRATCH,
    OPTION_SCRATCH_KEEP,
    OPTION_CARRY,
    OPTION_CONFIG,
    OPTION_NO_DEFAULTS,
    OPTION_KEEP_FD,
    OPTION_WITH,
    OPTION_LITERAL,
    OPTION_STATUS_FD,
    OPTION_CWD,
    OPTION_QUIET,
    OPTION_OWNER,
    OPTION_STRICT,
    OPTION_OUTPUT,
    OPTION_PORTABLE,
    OPTION_TARGET,
    OPTION_SBPL,
    OPTION_DEPFILE,
    OPTION_DIRECTORY,
    OPTION_ASSERT,
    OPTION_CEILING,
    OPTION_DENY_LINT,
    OPTION_ALLOW_LINT,
    OPTION_LABEL,
    OPTION_KEY,
    OPTION_EXPIRES,
    OPTION_SIGNERS,
    OPTION_ROLE,
    OPTION_FORMAT,
    OPTION_BPF,
    OPTION_ALL,
    OPTION_JSON,
    OPTION_FORCE,
    OPTION_COMPLETE,
    OPTION_OLD_POLICY,
    OPTION_OLD_LIST,
    OPTION_OLD_INSTALL,
    OPTION_HELP,
    OPTION_VERSION,
};

struct option {
    const char *name;
    char letter;
    /* Names the value; NULL for a switch. In [brackets] it is optional, and follows an "=". With
     * "|" it lists the choices. */
    const char *argument;
    enum option_id id;
    enum setting_key key; /* SETTING_KEY_COUNT if it sets none */
    unsigned commands;
    enum topic topic;
    const char *help;
};

extern const struct command commands[COMMAND_COUNT];
/* Ends with an entry that has no name. */
extern const struct option options[];

/* Whether it changes what a sandbox allows. */
bool option_shapes_policy(const struct option *option);
