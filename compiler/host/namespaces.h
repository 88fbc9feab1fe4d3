/* Whether a run would get user namespaces. The supervisor is asked, since AppArmor may let it have
 * what it refuses to us. */
#pragma once

#include "compiler/host/host.h"
#include "stub/system/machine.h"

/* As machine_try_namespaces and machine_plan_tree would answer in the supervisor. */
const char *namespaces_problem(struct host *host);
struct tree_plan namespaces_plan_tree(struct host *host, unsigned abi, bool has_cgroup);

/* How a list of hosts would be held. */
struct host_list_plan {
    const char *mechanism, *detail; /* the second in words; both NULL if the launch is refused */
    const char *problem;
};

/* `problem` is from namespaces_problem. `needs_namespaces` is whether the policy does for another
 * reason. */
struct host_list_plan namespaces_plan_host_list(const char *problem, unsigned abi,
                                                bool needs_namespaces);
