#include "compiler/emit/compile.h"

#include "compiler/emit/seatbelt.h"
#include "compiler/emit/stored_secrets.h"
#include "compiler/resolve/self_rewrite.h"

static bool check_target(struct report *report, const struct policy *policy)
{
    if (policy->target == BLOB_MACOS)
        return seatbelt_check(report, policy);
    return BLOB_NATIVE_TARGET != BLOB_MACOS ||
           report_error(report, NOWHERE, "a Mac has no seccomp filters; compile for %s on Linux",
                        blob_target_name(policy->target));
}

bool compile_policy(struct host *host, const struct policy *policy,
                    const struct copied_sections *copied, struct compilation *result)
{
    result->policy = *policy;
    return resolve(host, &result->policy, &result->resolution) &&
           self_rewrite_check(host, &result->policy, &result->resolution) &&
           emit(host->report, &result->policy, &result->resolution, copied, &result->blob) &&
           (!policy->request->use.is_stored || stored_secrets_search(host, &result->blob));
}

bool compile_merge(struct host *host, const struct policy_request *request, struct policy *policy)
{
    return request && policy_merge(host, request, policy) && check_target(host->report, policy) &&
           (!request->use.is_stored || stored_secrets_check(host, policy));
}

bool compile(struct host *host, const struct policy_request *request, struct compilation *result)
{
    struct policy policy;
    return compile_merge(host, request, &policy) && compile_policy(host, &policy, NULL, result);
}
