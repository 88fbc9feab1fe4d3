/* The parts of policy_merge. */
#pragma once

#include "compiler/merge/policy.h"

/* select.c: tells profiles from the workspace among the positionals, and applies the defaults.
 * `*where` is where the profiles were named. */
bool merge_select(struct host *host, const struct request *request, const struct config *config,
                  struct policy *policy, struct location *where);
/* override.c: the layer of -c, or NULL after an error. */
const struct layer *merge_overrides(struct report *report, const struct request *request);
/* inherit.c: appends the profiles' layers in merge order, and decides the capabilities. */
bool merge_profiles(struct host *host, const struct config *config, struct location where,
                    struct policy *policy);
/* environment.c */
bool merge_environment(struct host *host, struct policy *policy);
/* limits.c */
bool merge_limits(struct report *report, struct policy *policy);
/* bubble.c: in place of merge_select. */
bool merge_bubble(struct host *host, const struct request *request, struct policy *policy);
/* Of [defaults], a bubble takes only what restricts: its own file says what it gets. */
const struct layer *merge_bubble_defaults(struct host *host, const struct config *config);
/* modes.c: once the layers are stacked. */
bool merge_mode(struct host *host, const struct request *request, const struct config *config,
                struct policy *policy);
/* network.c */
bool merge_network(struct report *report, struct policy *policy);
