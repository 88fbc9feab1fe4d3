/* The one policy model: what was asked for, merged from every layer, before any look at the files
 * that it names. */
#pragma once

#include "compiler/host/roots.h"
#include "compiler/merge/request.h"

typedef LIST(const struct setting *) setting_list;

/* Earlier tiers win. */
enum variable_tier {
    TIER_KEPT_OUTSIDE, /* by --secret */
    TIER_FLAG,
    TIER_FILE,
    TIER_ASSIGNED,
    TIER_EXCEPTED,
    TIER_PASSED,
    TIER_SECRET,
    TIER_EVERYTHING,
    TIER_FOR_NETWORK, /* the caller's proxy and certificates, if nothing else has decided */
    TIER_STORED,      /* from a portable blob, so its value is expanded already */
};

struct variable_rule {
    enum variable_tier tier;
    enum blob_environment kind;
    const char *name;  /* or a glob */
    const char *value; /* for BLOB_ENV_SET */
    const struct setting *origin;
    bool has_root_marks;
    bool is_fallback;    /* when linking: the variable's own value replaces it */
    unsigned pass_flags; /* for BLOB_ENV_PASS */
};

/* Whether a capability is allowed, and the setting that decided it, if one did. */
struct capability {
    bool allowed;
    const struct setting *origin;
};

/* A port, a host, or a secret with "NAME=host" for its host. `kind` is an enum blob_port or
 * blob_host. */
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

/* A path as a portable blob stores it. */
struct stored_path {
    struct place place;
    unsigned kind, flags;
    const struct setting *origin;
    unsigned parameter; /* whose bound a grant is, counted from 1; or 0 */
};

typedef LIST(struct stored_path) stored_path_list;

/* What the policy of a portable blob has in place of entries. The automatic grants are among them.
 */
struct stored_paths {
    struct place workspace; /* no path if there is none */
    stored_path_list grants, holes, sockets, reveals;
    unsigned needs; /* of the portable blob */
};

struct parameter {
    const char *name, *within; /* the second is an entry */
    unsigned rights;
    const struct setting *origin;
};

/* What is asked of the private view. */
struct private_choice {
    enum { PRIVATE_OFF, PRIVATE_PREFERRED, PRIVATE_REQUIRED } level;
    const struct setting *origin;
    const char *agent; /* whose kept home it gets */
    bool may_move_cache;
};

struct policy {
    const struct policy_request *request;
    const struct stored_paths *stored; /* NULL unless it is being linked */
    enum blob_target target;
    bool portable;                   /* nothing is looked up on this machine */
    const char *profiles;            /* as named, with commas */
    layer_list layers;               /* in the order that they merged */
    const struct layer *for_network; /* among them: the variables that hosts or ports need */
    /* For each key, the setting that came last. */
    const struct setting *last[SETTING_KEY_COUNT];

    const char *workspace; /* DIR as given, or NULL */
    const char *origin;    /* what the workspace is a scratch clone of, or NULL */
    bool holes_may_be_missing;
    enum sandbox_mode mode;
    setting_list entries, path_variables;
    setting_list holes; /* protect, hide and unix */
    setting_list reveals;
    LIST(struct parameter) parameters; /* by name */
    LIST(struct view_step) view;
    struct private_choice private_view;
    setting_list daemons;
    trusted_link_list links;
    text_list copied_variables; /* those whose values a bubble's lines copy into others */
    LIST(struct variable_rule) environment; /* in the order that the stub tries them */
    struct capability network, unix_sockets, loopback;
    enum blob_network reach;
    endpoint_list ports, hosts, secrets;
    text_list mach_services;
    uint64_t limits[BLOB_LIMIT_COUNT]; /* 0 for none */

    text_list command;
    bool explicit_command;
};

/* The request must outlive the policy. */
bool policy_merge(struct host *host, const struct policy_request *request, struct policy *policy);

/* How to apply a merged policy to another directory than it was asked for. */
struct relocation {
    const char *workspace;
    const char *origin; /* what that is a clone of, or NULL */
    setting_list more_holes;
    bool holes_may_be_missing;
    bool without_grants, without_command;
    bool ends_every_process; /* the run is supervised, even if it has no timeout */
};

/* relocate.c: returns a copy. */
struct policy policy_relocate(struct arena *arena, const struct policy *policy,
                              const struct relocation *relocation);
/* A hole for `more_holes`. `entry` is written as in a profile, and `reason` stands for its name. */
const struct setting *policy_new_hole(struct arena *arena, enum blob_hole kind, const char *entry,
                                      const char *reason);

void policy_trust_links(struct arena *arena, trusted_link_list *list, const text_list *links,
                        const char *leads_to);
bool policy_is_on(const struct policy *policy, enum setting_key key);
bool policy_grants_workspace(const struct policy *policy);
/* NULL if there is none. */
const char *policy_mode_name(const struct policy *policy);
bool policy_applies(const struct policy *policy, const struct setting *setting);
bool policy_uses_profile(const struct policy *policy, const char *name);
/* Whether the command is the agent of the built-in profile of this name. */
bool policy_runs_agent(const struct policy *policy, const char *name);
bool policy_is_secret_name(const char *name);
/* The globs of secret-shaped names, in turn; NULL after the last. */
const char *policy_secret_pattern(size_t index);

/* network_variables.c: whether this is one of the assignments that come with a blob's hosts or
 * ports. */
bool network_needs_variable(struct arena *arena, const struct blob *blob, const char *assignment);
/* Those that name a file or directory of certificates, up to a NULL. */
extern const char *const network_certificate_variables[];

/* private.c: the directory that a daemon_sockets setting names, less the user's number. */
const char *policy_daemon_prefix(struct arena *arena, const struct setting *setting);
/* agents.c: where Claude Code or Codex keeps its settings on this machine, or NULL. */
const char *policy_agent_directory(struct host *host, const char *agent);

/* The addresses that are listed along with a host, ending in NULL. Only "localhost" has any:
 * another name must not lead to a private address unless that is listed, since its owner chooses
 * where it leads. `kind` is an enum blob_host. */
const char *const *policy_implied_addresses(unsigned kind, const char *host);
