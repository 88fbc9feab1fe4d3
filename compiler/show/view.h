/* The views of `bulle show`, and the facts that they share. No view prints a variable's value. */
#pragma once

#include "compiler/audit/decoded.h"
#include "compiler/cli/json.h"
#include "compiler/compile.h"

/* The findings that one entry gave. */
struct entry_result {
    const struct setting *entry;
    LIST(const struct finding *) findings;
};

struct limit_view {
    const char *name, *value, *mechanism;
    const char *problem; /* NULL if it is enforced */
};

struct view {
    struct host *host;
    struct arena *arena;
    const struct compilation *compilation;
    const struct policy *policy;
    struct decoded decoded;
    /* Real paths and the links that lead to them, by SETTING_RO to SETTING_RWX. */
    text_list paths[SETTING_RWX + 1];
    struct entry_result *results; /* one for each of the policy's entries */
    text_list variables;          /* the names that the command would get */
    text_list open_here, open_always;
    LIST(struct limit_view) limits;
    const char *back_end, *network;
    unsigned abi;
    struct buffer text;
};

struct view view_start(struct host *host, const struct compilation *compilation);
/* limits.c */
void view_gather_limits(struct view *view);
/* "granted", "created (dir)", "skipped: missing", ... */
const char *view_outcome(struct arena *arena, const struct finding *finding);
/* The rights on a finding's path once every grant is counted. */
unsigned view_effective_rights(const struct view *view, const struct finding *finding);

void view_add_intent(struct view *view);
void view_add_resolved(struct view *view);
json_t *view_json(const struct view *view);
/* A layer's own entries as they are written. `view` may be NULL; with it, they get their counts. */
void view_add_layer(struct buffer *text, const struct layer *layer, const struct view *view);

/* catalog.c: show profiles, show resolvers and show config. */
void view_add_profiles(struct host *host, const struct config *config, struct buffer *text);
void view_add_resolvers(struct host *host, struct buffer *text);
void view_add_config(const struct config *config, struct buffer *text);
