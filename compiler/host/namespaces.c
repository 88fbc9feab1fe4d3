#include "compiler/host/namespaces.h"

#include "compiler/host/run.h"
#include "stub/system/kernel.h"
#include "stub/system/status.h"

static const char *ask_supervisor(bool mount_proc, void *context)
{
    struct host *host = context;
    struct buffer answer = {.arena = host->arena};
    struct run run = {.output = &answer};
    const char *program = host_sibling(host, "bulle-supervisor");
    if (BLOB_NATIVE_TARGET == BLOB_MACOS)
        return "macOS has no namespaces";
    if (!program || !host_walk(host, "/", program).executable)
        return "needs bulle-supervisor; install it beside bulle";
    LIST_PUSH(host->arena, &run.arguments, program);
    LIST_PUSH(host->arena, &run.arguments,
              mount_proc ? "--try-namespaces=proc" : "--try-namespaces");
    int status = run_program(host, &run);
    if (status == STATUS_NO_BACK_END && answer.size)
        return buffer_text(&answer);
    return status ? "bulle-supervisor cannot be run, or is of another version" : NULL;
}

const char *namespaces_problem(struct host *host)
{
    if (!host->knows_namespaces)
        host->namespaces_problem = ask_supervisor(false, host);
    host->knows_namespaces = true;
    return host->namespaces_problem;
}

struct tree_plan namespaces_plan_tree(struct host *host, unsigned abi, bool has_cgroup)
{
    return machine_plan_tree(abi, has_cgroup, ask_supervisor, host);
}

struct host_list_plan namespaces_plan_host_list(const char *problem, unsigned abi,
                                                bool needs_namespaces)
{
    if (!problem)
        return (struct host_list_plan){
            "network namespace", .detail = "a network namespace: any TCP program reaches them"};
    if (needs_namespaces)
        return (struct host_list_plan){.problem = problem};
    if (abi < ABI_TCP)
        return (struct host_list_plan){.problem = "needs user namespaces or Linux 6.7"};
    return (struct host_list_plan){
        "proxy only", .detail = "the proxy only, for lack of user namespaces: programs "
                                "that use the proxy variables reach them, and git over ssh"};
}
