/* What every source is read into. A profile, a block of config.toml and the command line are each
 * a layer: a list of settings that remember where they were written. */
#pragma once

#include "grammar/base/report.h"

enum setting_key {
    /* Profiles and flags. */
    SETTING_RO,
    SETTING_ROX,
    SETTING_RW,
    SETTING_RWX,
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
    SETTING_PROTECT,
    SETTING_HIDE,
    SETTING_UNIX,
    SETTING_CONNECT_PORT,
    SETTING_BIND_PORT,
    SETTING_ALLOW_HOST,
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
    SETTING_SCRATCH_DIR,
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

    /* Flags only. */
    SETTING_NO_WORKSPACE,
    SETTING_FULL_AUTO,
    SETTING_BYPASS,
    SETTING_BUBBLE,
    SETTING_BIN,
    SETTING_NO_SYMLINKS,
    SETTING_DRY_RUN,
    SETTING_OVERRIDE,
    SETTING_RULES,
    SETTING_IGNORE_RULES,
    SETTING_REQUEST_APPROVAL,
    SETTING_CHECK,
    SETTING_SERVE,
    SETTING_HOOK,
    SETTING_LOG,
    SETTING_BLOB,
    SETTING_SUGGEST,
    SETTING_SCRATCH,
    SETTING_SCRATCH_KEEP,
    SETTING_ENV_FILE,
    SETTING_ENV_ALL_EXCEPT,
    SETTING_CONFIG,
    SETTING_NO_DEFAULTS,
    SETTING_KEEP_FD,
    SETTING_STRICT,
    SETTING_OUTPUT,
    SETTING_PORTABLE,
    SETTING_TARGET,
    SETTING_SBPL,
    SETTING_DEPFILE,
    SETTING_DIRECTORY,
    SETTING_ASSERT,
    SETTING_FORMAT,
    SETTING_BPF,
    SETTING_ALL,
    SETTING_JSON,
    SETTING_FORCE,
    SETTING_COMPLETE,
    SETTING_OLD_POLICY,
    SETTING_OLD_LIST,
    SETTING_OLD_INSTALL,
    SETTING_HELP,
    SETTING_VERSION,
    SETTING_KEY_COUNT,
    SETTING_FIRST_FLAG_ONLY = SETTING_NO_WORKSPACE,
};

enum platform { PLATFORM_ANY, PLATFORM_LINUX, PLATFORM_MACOS };

struct setting {
    enum setting_key key;
    enum platform platform;
    const char *name;  /* the key or flag, as it is spelled */
    const char *value; /* "true" or "false" for a switch */
    struct location where;
    const struct layer *layer;
};

enum layer_kind { LAYER_BUILT_IN, LAYER_PROFILE, LAYER_CONFIG, LAYER_DEFAULTS, LAYER_FLAGS };

struct layer {
    enum layer_kind kind;
    const char *name;
    const char *file; /* as provenance names it: never a path of this machine */
    LIST(struct setting) settings;
};

struct layer *layer_new(struct arena *arena, enum layer_kind kind, const char *name,
                        const char *file);
/* The last setting with this key, or NULL. */
const struct setting *layer_find(const struct layer *layer, enum setting_key key);
const char *layer_value(const struct layer *layer, enum setting_key key);
bool setting_is_on(const struct setting *setting);

/* The rights that a path list gives, or 0 for any other key. */
unsigned setting_rights(enum setting_key key);
/* "ro", "rox", "rw" or "rwx". */
const char *setting_rights_name(unsigned rights);
