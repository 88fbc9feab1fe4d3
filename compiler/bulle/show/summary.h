/* What `bulle show` says about a policy, in its three forms. None prints a variable's value. */
#pragma once

#include "compiler/emit/compile.h"
#include "compiler/host/json.h"
#include "compiler/host/namespaces.h"
#include "compiler/model/decoded.h"

/* The paths that one entry gave. */
struct entry_result {
    const struct setting *entry;
    LIST(const struct resolved_path *) paths;
};

struct limit_summary {
    const char *name, *value, *mechanism;
    const char *problem; /* NULL if it is enforced */
};

struct summary {
    struct host *host;
    struct arena *arena;
    const struct compilation *compilation;
    const struct policy *policy;
    struct decoded decoded;
    /* Real paths and the links that lead to them, for each of grant_lists. */
    text_list granted[GRANT_LIST_COUNT];
    struct entry_result *results; /* one for each of the policy's entries */
    text_list variables;          /* the names that the command would get */
    text_list open_here, open_always;
    LIST(struct limit_summary) limits;
    const char *back_end, *network;
    const char *kept_home;           /* where it is, or NULL */
    const char *view_problem;        /* why this machine cannot make the private view, or NULL */
    struct host_list_plan host_list; /* all NULL if there is none */
    unsigned abi;
    struct buffer text;
};

struct summary summary_start(struct host *host, const struct compilation *compilation);
/* limits.c */
void summary_gather_limits(struct summary *summary);
/* "granted", "created (dir)", "skipped: missing", ... */
const char *summary_outcome(struct arena *arena, const struct resolved_path *resolved);
/* The rights on a path once every grant is counted. */
unsigned summary_effective_rights(const struct summary *summary,
                                  const struct resolved_path *resolved);

void summary_add_intent(struct summary *summary);
void summary_add_resolved(struct summary *summary);
json_t *summary_json(const struct summary *summary);
/* A layer's own entries as they are written. `summary` may be NULL; with it, they get their counts.
 */
void show_layer(struct buffer *text, const struct layer *layer, const struct summary *summary);

/* catalog.c: show profiles, show resolvers and show config. */
void show_profiles(struct host *host, const struct config *config, struct buffer *text);
void show_resolvers(struct host *host, struct buffer *text);
void show_config(const struct config *config, struct buffer *text);
