#include "compiler/audit/ceiling.h"

#include "compiler/model/link.h"
#include "stub/system/status.h"

bool ceiling_load(struct host *host, const char *path, const char *workspace,
                  struct ceiling *ceiling)
{
    *ceiling = (struct ceiling){.workspace = workspace};
    return decoded_load(host, path, &ceiling->stored);
}

/* Its notes and warnings would be about a policy that nobody is running. */
static bool link_quietly(struct host *host, struct ceiling *ceiling)
{
    struct report report = report_start(host->arena, "");
    struct host quiet = host_start(&report, host->environment);
    struct decoded *linked = ARENA_NEW(host->arena, struct decoded);
    bool stores_workspace = ceiling->stored.blob.counts[BLOB_WORKSPACE];
    struct link_purpose purpose = {.workspace = stores_workspace ? NULL : ceiling->workspace};
    if (!link_blob_for(&quiet, &ceiling->stored, &purpose, linked))
        return report_failure(host->report, STATUS_POLICY, NOWHERE,
                              "the ceiling %s cannot be linked on this machine: %s",
                              ceiling->stored.name, report.first_error);
    /* Linking stores the workspace that it was given, which the ceiling itself did not ask for. */
    if (!stores_workspace) {
        linked->sections[BLOB_WORKSPACE] = (item_list){0};
        linked->blob.counts[BLOB_WORKSPACE] = 0;
    }
    ceiling->linked = linked;
    return true;
}

bool ceiling_find_excess(struct host *host, struct ceiling *ceiling, const struct decoded *blob,
                         const struct roots *roots, gain_list *excess)
{
    const struct decoded *base = &ceiling->stored;
    *excess = (gain_list){0};
    if (!decoded_is_linked(blob) && decoded_is_linked(base)) {
        LIST_PUSH(
            host->arena, excess,
            (struct gain){"deferred", .text = "whatever linking finds, which a linked ceiling "
                                              "cannot bound; compile the ceiling with --portable"});
        return true;
    }
    if (decoded_is_linked(blob) && !decoded_is_linked(base) &&
        blob->blob.target == base->blob.target) {
        if (!ceiling->linked && !link_quietly(host, ceiling))
            return false;
        base = ceiling->linked;
    }
    *excess = compare_sections(
        (struct comparison){host->arena, base, blob, .base_is_ceiling = true, .roots = roots});
    return true;
}
