/* bulle scratch: runs a command in a clone, and comes back to one later. */
#include "compiler/scratch/scratch.h"

#include "compiler/compile.h"
#include "compiler/driver/driver.h"
#include "compiler/driver/handover.h"
#include "compiler/host/terminal.h"
#include "compiler/host/write.h"
#include "compiler/merge/limits.h"
#include "grammar/entry/entry.h"
#include "stub/abi.h"

#include "stub/status.h"
#include "stub/supervisor/machine.h"

#include <unistd.h>

/* A process that outlived the run could put back what we reset, and a timeout ends the whole tree.
 */
static bool end_tree_with_run(struct host *host, struct policy *policy)
{
    const char *problem;
    struct delegation delegation;
    machine_find_delegation(0, &delegation);
    if (policy->limits[BLOB_TIMEOUT])
        return true;
    if (machine_plan_tree(abi_query(&problem), *delegation.parent).holder == TREE_UNHELD)
        return report_failure(host->report, STATUS_NO_BACK_END, NOWHERE,
                              "a scratch needs to end every process of its run, which this machine "
                              "cannot; see \"bulle doctor\"");
    policy->limits[BLOB_TIMEOUT] = limit_types[BLOB_TIMEOUT].most;
    return true;
}

static bool compile_for_clone(struct host *host, const struct request *request,
                              const struct scratch *scratch, struct compilation *compilation)
{
    compilation->policy.workspace = scratch->clone;
    compilation->policy.origin = scratch->origin;
    compilation->policy.holes_checked = true;
    host->examined = (struct table){0};
    return compile_merged(host, request, PURPOSE_RUN, compilation) &&
           (!resolution_reaches(&compilation->resolution, scratch_file(scratch, ".record"),
                                BLOB_WRITE) ||
            report_error(host->report, NOWHERE,
                         "the policy can write %s, where the scratch's own settings are; narrow it",
                         scratch->directory));
}

/* `finished` is false after a timeout, a failure of ours, or a signal, even one that was caught. */
static int run_command(struct host *host, const struct handover *handover, bool *finished)
{
    int child = handover_fork(host);
    if (child == 0) {
        handover_execute(host, handover);
        report_flush(host->report);
        _exit(STATUS_SETUP);
    }
    int status = child < 0 ? STATUS_SETUP : run_wait(child);
    *finished =
        !handover_reaped() && status != STATUS_TIMEOUT && status != STATUS_SETUP && status < 128;
    return status;
}

/* `before` is the fingerprint at which the scratch may be removed, or 0. */
static void conclude(const struct request *request, struct scratch *scratch, uint64_t before)
{
    struct host *host = scratch->host;
    bool keep = request_has(request, SETTING_SCRATCH_KEEP);
    if (!keep && before && before == scratch_fingerprint(scratch)) {
        if (write_remove_tree(host, scratch->directory))
            report_note(host->report, "the scratch was unchanged, and is removed");
        return;
    }
    int terminal = scratch_disarm(scratch) && !keep && isatty(STDIN_FILENO) ? terminal_open() : -1;
    if (terminal >= 0 && !scratch_review(scratch, terminal))
        return;
    report_note(host->report, "scratch %s is kept in %s", scratch->id, scratch->clone);
    report_hint(host->report, "bulle scratch diff|pull|shell|wipe %s", scratch->id);
}

/* The repository is found from the policy's workspace, and may then choose other profiles. */
static bool merge_for_origin(struct host *host, struct request *request, struct scratch *scratch,
                             struct compilation *compilation)
{
    size_t said = host->report->text.size;
    if (!compile_merge(host, request, PURPOSE_RUN, compilation))
        return false;
    const char *given = compilation->policy.workspace;
    if (!compilation->policy.command.count && !compilation->config.workspaces.count)
        return request_misused(host->report, request);
    if (!scratch_start(host, host_absolute(host, given ? given : ""), scratch))
        return false;
    if (!compilation->config.workspaces.count)
        return true;
    host->report->text.size = said;
    request->repository = scratch->origin;
    return compile_merge(host, request, PURPOSE_RUN, compilation) &&
           (compilation->policy.command.count || request_misused(host->report, request));
}

int driver_run_in_scratch(struct host *host, struct request *request)
{
    struct compilation compilation;
    struct scratch scratch;
    const char *store;
    if (!merge_for_origin(host, request, &scratch, &compilation) ||
        !end_tree_with_run(host, &compilation.policy) ||
        !(store = scratch_store(host, &compilation.config)) ||
        !scratch_survey_holes(&scratch, request, &compilation) || !scratch_create(&scratch, store))
        return 0;
    if (!compile_for_clone(host, request, &scratch, &compilation)) {
        write_remove_tree(host, scratch.directory);
        return 0;
    }
    uint64_t before = scratch_fingerprint(&scratch);
    bool finished;
    int status = run_command(
        host, &(struct handover){.blob = &compilation.blob, .flags = request->flags}, &finished);
    conclude(request, &scratch, finished ? before : 0);
    host->report->status = 0;
    return status;
}

int driver_scratch(struct host *host, struct request *request)
{
    struct config config;
    struct scratch scratch;
    const char *action = request_take_word(host->arena, request), *store;
    if (!action)
        return driver_run_in_scratch(host, request);
    if (request->words.count || request->positionals.count > (text_equal(action, "list") ? 0U : 1U))
        return request_misused(host->report, request);
    if (!config_load(host, layer_value(request->flags, SETTING_CONFIG), &config) ||
        !(store = scratch_store(host, &config)))
        return 0;
    if (text_equal(action, "list"))
        scratch_list(host, store);
    else if (scratch_open(host, store,
                          request->positionals.count ? request->positionals.items[0] : NULL,
                          &scratch) &&
             (*action == 'w' || scratch_disarm(&scratch)))
        (*action == 'd'   ? scratch_diff
         : *action == 'p' ? scratch_pull
         : *action == 's' ? scratch_shell
                          : scratch_wipe)(&scratch);
    return 0;
}
