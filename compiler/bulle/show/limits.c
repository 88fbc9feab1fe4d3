/* The mechanism behind each limit, as the supervisor would choose it on this machine. */
#include "compiler/merge/limits.h"

#include "compiler/bulle/show/summary.h"
#include "compiler/host/namespaces.h"

static bool policy_can_write(const char *mount, void *context)
{
    return resolution_reaches(context, mount, BLOB_WRITE);
}

static void find_delegation(const struct summary *summary, struct delegation *delegation)
{
    unsigned wanted = 0;
    for (unsigned kind = 0; kind < BLOB_LIMIT_COUNT; kind++)
        wanted |= summary->policy->limits[kind] ? 1U << kind & MACHINE_CONTROLLERS : 0;
    machine_find_delegation(wanted, delegation);
    const char *exposure =
        *delegation->parent
            ? machine_cgroup_exposure(policy_can_write, (void *)&summary->compilation->resolution)
            : NULL;
    if (exposure)
        *delegation = (struct delegation){.problem = exposure};
}

static struct limit_summary describe(const struct summary *summary,
                                     const struct delegation *delegation, unsigned kind)
{
    struct limit_summary limit = {
        blob_limit_name(kind), summary->policy->last[limit_types[kind].key]->value, "rlimit", NULL};
    static const char *const lacks[] = {
        "the run is refused: macOS has no way to end a whole process tree",
        "macOS has no per-process-tree memory cap", "macOS has no per-process-tree CPU quota",
        "macOS has no per-process-tree process cap"};
    if (summary->policy->target == BLOB_MACOS && kind < COUNT_OF(lacks)) {
        limit.mechanism = "none";
        limit.problem = lacks[kind];
    } else if (kind == BLOB_TIMEOUT) {
        struct tree_plan plan =
            namespaces_plan_tree(summary->host, summary->abi, *delegation->parent);
        limit.mechanism = machine_holder_name(plan.holder);
        limit.problem =
            plan.problem ? text_concat(summary->arena, "the run is refused: ", plan.problem) : NULL;
    } else if (1U << kind & MACHINE_CONTROLLERS) {
        limit.problem = delegation->controllers & 1U << kind ? NULL : delegation->problem;
        limit.mechanism = limit.problem ? "none" : "cgroup v2";
    }
    return limit;
}

void summary_gather_limits(struct summary *summary)
{
    struct delegation delegation;
    if (!summary->compilation->blob.counts[BLOB_LIMITS])
        return;
    find_delegation(summary, &delegation);
    BLOB_EACH (record, &summary->compilation->blob, BLOB_LIMITS)
        LIST_PUSH(summary->arena, &summary->limits, describe(summary, &delegation, record.kind));
}
