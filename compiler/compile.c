#include "compiler/compile.h"

#include "compiler/emit/emit.h"
#include "stub/status.h"

static bool refuse_stored_secrets(struct report *report, const struct policy *policy)
{
    if (policy->last[SETTING_ENV_FILE]) {
        report_error(report, NOWHERE, "--env-file would store its values in the blob");
        return report_hint(report, "pass each name with --env NAME, and set its value at launch");
    }
    LIST_EACH (rule, &policy->environment) {
        if (rule->kind == BLOB_ENV_SET && policy_is_secret_name(rule->name)) {
            /* The line is named and not shown, since it holds the secret. */
            const struct location *where = &rule->origin->where;
            report_error(report, NOWHERE,
                         "%s%s looks like a secret, and its value would be stored in the blob",
                         where->source ? text_format(report->arena, "%s:%u: ", where->source->name,
                                                     where->line)
                                       : "",
                         rule->name);
            return report_hint(report,
                               "pass the name alone, as in --env %s, and set its value at launch",
                               rule->name);
        }
    }
    return true;
}

static bool refuse_limits(struct report *report, const struct policy *policy)
{
    for (enum setting_key key = SETTING_TIMEOUT; key <= SETTING_CPU_TIME; key++)
        if (policy->last[key] && !text_equal(policy->last[key]->value, "0"))
            return report_error(report, policy->last[key]->where,
                                "%s: this version cannot enforce resource limits",
                                policy->last[key]->name);
    return true;
}

bool compile(struct host *host, const struct request *request, enum purpose purpose,
             struct compilation *result)
{
    struct report *report = host->report;
    struct blob_error error;
    if (!config_load(host, layer_value(request->flags, SETTING_CONFIG), &result->config) ||
        !policy_merge(host, request, &result->config, &result->policy) ||
        (purpose != PURPOSE_SHOW && !refuse_limits(report, &result->policy)) ||
        (purpose == PURPOSE_FILE && !refuse_stored_secrets(report, &result->policy)) ||
        !resolve(host, &result->policy, purpose, &result->resolution) ||
        !emit(report, &result->policy, &result->resolution, purpose != PURPOSE_RUN, &result->bytes))
        return false;
    return blob_open(&result->blob, (const uint8_t *)result->bytes.bytes, result->bytes.size,
                     &error) ||
           report_failure(report, STATUS_POLICY, NOWHERE, "the policy cannot be stored: %s",
                          error.message);
}
