/* The parts of policy_merge. */
#pragma once

#include "compiler/merge/policy.h"

/* select.c: chooses the profiles, and returns where they were named. */
struct location merge_select(struct host *host, struct policy *policy);
/* inherit.c: appends the profiles' layers in merge order, and decides the capabilities. */
bool merge_profiles(struct host *host, const struct config *config, struct location where,
                    struct policy *policy);
/* environment.c */
bool merge_environment(struct host *host, struct policy *policy);
/* limits.c */
bool merge_limits(struct report *report, struct policy *policy);
/* bubble.c: in place of merge_select. */
bool merge_bubble(struct host *host, struct policy *policy);
/* Of [defaults], a bubble takes only what restricts: its own file says what it gets. */
const struct layer *merge_bubble_defaults(struct host *host, const struct config *config);
/* modes.c: once the layers are stacked. */
bool merge_mode(struct host *host, struct policy *policy);
bool merge_is_mode_name(const char *name);
/* network.c */
bool merge_network(struct report *report, struct policy *policy);
/* network_variables.c: after that, and before merge_environment. */
void merge_network_variables(struct host *host, struct policy *policy);
/* parameters.c */
bool merge_parameters(struct report *report, struct policy *policy);
/* private.c: after the environment. */
bool merge_private_view(struct report *report, struct policy *policy);
/* agents.c: once the command is chosen. */
bool merge_agent_command(struct host *host, struct policy *policy);
