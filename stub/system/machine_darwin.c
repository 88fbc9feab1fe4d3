/* What a Mac offers a supervised run: nothing. */
#include "stub/system/machine.h"

void machine_find_delegation(unsigned wanted, struct delegation *delegation)
{
    (void)wanted;
    *delegation = (struct delegation){.problem = "macOS has no cgroups"};
}

const char *machine_cgroup_exposure(bool (*can_write)(const char *point, void *context),
                                    void *context)
{
    (void)can_write, (void)context;
    return NULL;
}

struct tree_plan machine_plan_tree(unsigned abi, bool has_cgroup,
                                   const char *(*try_namespaces)(bool mount_proc, void *context),
                                   void *context)
{
    (void)abi, (void)has_cgroup, (void)try_namespaces, (void)context;
    return (struct tree_plan){.problem = "macOS has no way to end a whole process tree"};
}

const char *machine_holder_name(enum tree_holder holder)
{
    (void)holder;
    return "none";
}
