/* The everyday command: compile in memory, and become bulle-exec. */
#include "compiler/cli/help.h"
#include "compiler/compile.h"
#include "compiler/driver/driver.h"
#include "compiler/driver/handover.h"
#include "stub/status.h"

static int ask_for_command(struct host *host, struct request *request, const struct policy *policy)
{
    bool bare = !request->positionals.count && !request->flags->settings.count;
    if (bare && text_equal(policy->profiles, "default"))
        help_for_command(host, request);
    report_error(host->report, NOWHERE, "no command: \"%s\" has no default_app", policy->profiles);
    report_hint(host->report, "give one after --, as in: bulle tool -- ls");
    return STATUS_USAGE;
}

int driver_run(struct host *host, struct request *request)
{
    if (layer_find(request->flags, SETTING_OLD_POLICY))
        return driver_show(host, request);
    if (request_has(request, SETTING_OLD_LIST) || layer_find(request->flags, SETTING_OLD_INSTALL))
        return driver_profiles(host, request);
    if (request_has(request, SETTING_SCRATCH) || request_has(request, SETTING_SCRATCH_KEEP))
        return driver_run_in_scratch(host, request);
    struct compilation compilation;
    if (!compile(host, request, PURPOSE_RUN, &compilation))
        return 0;
    if (!compilation.policy.command.count)
        return ask_for_command(host, request, &compilation.policy);
    handover_execute(host, &(struct handover){.blob = &compilation.blob, .flags = request->flags});
    return 0;
}
