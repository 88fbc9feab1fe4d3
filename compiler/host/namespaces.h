/* Whether a run would get user namespaces. The supervisor is asked, since AppArmor may let it have
 * what it refuses to us. */
#pragma once

#include "compiler/host/host.h"
#include "stub/system/machine.h"

/* As machine_try_namespaces and machine_plan_tree would answer in the supervisor. */
const char *namespaces_problem(struct host *host);
struct tree_plan namespaces_plan_tree(struct host *host, unsigned abi, bool has_cgroup);
