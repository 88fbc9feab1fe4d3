/* The one policy model: what was asked for, merged from every layer, before any look at the files
 * that it names. */
#pragma once

#include "compiler/cli/request.h"
#include "compiler/source/config.h"
#include "stub/blob.h"

typedef LIST(const struct setting *) setting_list;

/* Earlier tiers win. */
enum variable_tier {
    TIER_FLAG,
    TIER_FILE,
    TIER_ASSIGNED,
    TIER_EXCEPTED,
    TIER_PASSED,
    TIER_SECRET,
    TIER_EVERYTHING,
};

struct variable_rule {
    enum variable_tier tier;
    enum blob_environment kind;
    const char *name;  /* or a glob */
    const char *value; /* for BLOB_ENV_SET */
    const struct setting *origin;
};

/* Whether a capability is allowed, and the setting that decided it, if one did. */
struct verdict {
    bool allowed;
    const struct setting *origin;
};

enum sandbox_mode {
    MODE_NONE,
    MODE_READ_ONLY,
    MODE_WORKSPACE_WRITE,
    MODE_FULL_ACCESS,
    MODE_EXTERNAL
};

/* A port or a host. `kind` is an enum blob_port or blob_host. */
struct endpoint {
    unsigned kind;
    const char *host;
    unsigned port;
    const struct setting *origin;
};

typedef LIST(struct endpoint) endpoint_list;

/* A symlink that was followed on the user's word, and so must be beyond the command's reach. */
struct trusted_link {
    const char *path, *leads_to; /* the second describes what it was on the way to */
};

typedef LIST(struct trusted_link) trusted_link_list;

struct view_step {
    enum blob_view kind;
    const char *path; /* an entry; for BLOB_VIEW_TEXT, the text itself */
    const struct layer *layer;
    size_t setting; /* for a bind, the index in that layer of the grant that it shows */
    struct location where;
};

struct policy {
    enum blob_target target;
    bool wants_link; /* --portable; for another target, only what must be is left to linking */
    bool linking;    /* it was recovered from a blob, so its entries include the automatic ones */
    bool portable;   /* nothing is looked up on this machine */
    const char *profiles; /* as named, with commas */
    layer_list layers;    /* in the order that they merged */
    const struct layer *overrides,
        *for_network; /* among them: -c, and the variables that hosts or ports need */
    /* For each key, the setting that came last. */
    const struct setting *last[SETTING_KEY_COUNT];

    const char *workspace; /* DIR as given, or NULL */
    const char *origin;    /* what the workspace is a scratch clone of, or NULL */
    bool holes_checked;    /* they were looked for in that origin, and so may be missing here */
    enum sandbox_mode mode;
    setting_list entries, path_variables;
    setting_list holes; /* protect, hide and unix */
    LIST(struct view_step) view;
    trusted_link_list links;
    const char *bubble_file, *copied_secret; /* the second names a variable that a line copies */
    LIST(struct variable_rule) environment;  /* in the order that the stub tries them */
    struct verdict network, unix_sockets, loopback;
    enum blob_network reach;
    endpoint_list ports, hosts;
    text_list mach_services;
    uint64_t limits[BLOB_LIMIT_COUNT]; /* 0 for none */

    text_list command;
    bool explicit_command;
};

/* Merges for the machine that the request names, or else for this one. */
bool policy_merge(struct host *host, const struct request *request, const struct config *config,
                  struct policy *policy);

bool policy_merge_for(struct host *host, const struct request *request, const struct config *config,
                      enum blob_target target, struct policy *policy);

void policy_trust_links(struct arena *arena, trusted_link_list *list, const text_list *links,
                        const char *leads_to);
bool policy_is_on(const struct policy *policy, enum setting_key key);
bool policy_grants_workspace(const struct policy *policy);
/* NULL if there is none. */
const char *policy_mode_name(const struct policy *policy);
bool policy_applies(const struct policy *policy, const struct setting *setting);
bool policy_uses_profile(const struct policy *policy, const char *name);
bool policy_is_secret_name(const char *name);
/* The globs of secret-shaped names, in turn; NULL after the last. */
const char *policy_secret_pattern(size_t index);

/* network.c: whether this is one of the assignments that come with a blob's hosts or ports. */
bool network_needs_variable(struct arena *arena, const struct blob *blob, const char *assignment);
