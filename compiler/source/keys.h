/* The keys that a policy is written in, and what is true of each. An option that only steers a
 * command is no key: those are in cli/options.h. */
#pragma once

#include <stdbool.h>

/* `bulle show` lists a layer's settings in this order. */
enum setting_key {
    /* Profiles and flags. */
    SETTING_RO,
    SETTING_ROX,
    SETTING_RW,
    SETTING_RWX,
    SETTING_ADD_DIR,
    SETTING_PARAMETER,
    SETTING_FRESH_TEMP,
    SETTING_ENV,
    SETTING_ADD_EXEC,
    SETTING_ADD_LIBS,
    SETTING_TIMEOUT,
    SETTING_MEMORY,
    SETTING_CPU,
    SETTING_NPROC,
    SETTING_NOFILE,
    SETTING_FSIZE,
    SETTING_CPU_TIME,
    SETTING_STRICT_LIMITS,
    SETTING_SANDBOX,
    SETTING_ALLOW_GIT_WRITES,
    SETTING_PRIVATE,
    SETTING_PROTECT,
    SETTING_HIDE,
    SETTING_UNIX,
    SETTING_CONNECT_PORT,
    SETTING_BIND_PORT,
    SETTING_ALLOW_HOST,
    SETTING_SECRET,
    SETTING_APPROVAL_POLICY,
    SETTING_APPROVAL_MODE,
    SETTING_AUTO_APPROVE,
    SETTING_PROFILE,
    SETTING_VAR,

    /* Files only. */
    SETTING_TITLE,
    SETTING_DESCRIPTION,
    SETTING_INHERITS,
    SETTING_DEFAULT_APP,
    SETTING_ALLOW,
    SETTING_DENY,
    SETTING_MACH_LOOKUP,
    SETTING_DENY_MACH_LOOKUP,
    SETTING_WORKSPACE_EXEC,
    SETTING_NAME_THREADS,
    SETTING_DAEMON_SOCKETS,
    SETTING_REVEAL,
    SETTING_SCRATCH_DIR,
    SETTING_SCRATCH_CARRY,
    SETTING_ASK_SANDBOX,
    SETTING_ASK_RULES,
    SETTING_ASK_SKILL,
    SETTING_ASK_PERMISSIONS,
    SETTING_ASK_MCP,
    SETTING_PATH_PREPEND,
    SETTING_PATH_APPEND,
    SETTING_NEVER_READ,
    SETTING_NEVER_WRITE,
    SETTING_NEVER_EXEC,
    SETTING_NEVER_ENV,
    SETTING_ASSERT_NETWORK,
    SETTING_ONLY_HOSTS,
    SETTING_MUST_PROTECT,
    SETTING_MUST_HIDE,
    SETTING_MAX_TIMEOUT,

    /* Flags only. */
    SETTING_NO_WORKSPACE,
    SETTING_ENV_FILE,
    SETTING_ENV_ALL_EXCEPT,
    SETTING_KEY_COUNT
};

enum setting_trait {
    TRAIT_HOLE = 1 << 0,            /* a path to protect or hide */
    TRAIT_RESTRICTS = 1 << 1,       /* it can only take something away */
    TRAIT_NARROWS_NETWORK = 1 << 2, /* an open one, to what it lists */
    TRAIT_ALWAYS_SHOWN = 1 << 3,    /* by `bulle show`, also for a profile that is only inherited */
    TRAIT_NOT_SHOWN = 1 << 4,
};

bool setting_has_trait(enum setting_key key, enum setting_trait trait);
/* The rights that a path list gives, or 0 for any other key. */
unsigned setting_rights(enum setting_key key);
/* "ro", "rox", "rw" or "rwx". */
const char *setting_rights_name(unsigned rights);

/* The four lists of grants, from ro to rwx. */
enum { GRANT_LIST_COUNT = 4 };
extern const enum setting_key grant_lists[GRANT_LIST_COUNT];
/* The one of them that gives these rights. */
enum setting_key setting_key_for(unsigned rights);
