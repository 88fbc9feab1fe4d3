#include "stub/system/machine.h"

#include "stub/blob/format.h"
#include "stub/system/kernel.h"

#include <fcntl.h>
#include <string.h>

bool machine_proc_is_own(int proc)
{
    char own[16], named[16] = {0};
    format(own, sizeof own, "%u", (unsigned)getpid());
    return readlinkat(proc, "self", named, sizeof named - 1) > 0 && !strcmp(own, named);
}

/* A subreaper finds its children by listing /proc, which must therefore be our own. */
static bool can_list_processes(void)
{
    int directory = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return false;
    bool ours = machine_proc_is_own(directory);
    close(directory);
    return ours;
}

struct tree_plan machine_plan_tree(unsigned abi, bool has_cgroup,
                                   const char *(*try_namespaces)(bool mount_proc, void *context),
                                   void *context)
{
    /* Without Landlock's signal scope, only a pid namespace keeps the supervisor out of reach. */
    if (abi >= ABI_SCOPES && (has_cgroup || can_list_processes()))
        return (struct tree_plan){.holder = has_cgroup ? TREE_IN_CGROUP : TREE_BY_SUBREAPER};
    const char *problem = try_namespaces(true, context);
    if (has_cgroup)
        return (struct tree_plan){.holder = TREE_IN_CGROUP, .pid_namespace = !problem};
    return (struct tree_plan){problem ? TREE_UNHELD : TREE_IN_PID_NAMESPACE, !problem, problem};
}

const char *machine_holder_name(enum tree_holder holder)
{
    static const char names[][14] = {"none", "cgroup v2", "subreaper", "pid namespace"};
    return names[holder];
}
