#include "compiler/emit/stored_secrets.h"

#include "stub/blob/names.h"

static bool is_secret(const struct policy *policy, const char *name)
{
    LIST_EACH (secret, &policy->secrets)
        if (names_equal(name, secret->host))
            return true;
    return policy_is_secret_name(name);
}

static bool refuse_stored_secrets(struct report *report, const struct policy *policy)
{
    if (policy->last[SETTING_ENV_FILE]) {
        report_error(report, NOWHERE, "--env-file would store its values in the blob");
        return report_hint(report, "pass each name with --env NAME, and set its value at launch");
    }
    LIST_EACH (name, &policy->copied_variables) {
        if (!is_secret(policy, *name))
            continue;
        report_error(report, NOWHERE,
                     "$%s looks like a secret, and its value would be stored in the blob", *name);
        return report_hint(report, "pass it under its own name: env:%s:$%s", *name, *name);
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

static bool holds_value(const char *text, const char *value)
{
    return text && value && names_holds_secret(text, strlen(text), value);
}

/* NULL if nothing that would be stored holds it. */
static const char *find_copy(struct arena *arena, const struct policy *policy, const char *value)
{
    LIST_EACH (rule, &policy->environment)
        if (rule->kind == BLOB_ENV_SET && holds_value(rule->value, value))
            return text_concat(arena, "the variable ", rule->name);
    LIST_EACH (argument, &policy->command)
        if (holds_value(*argument, value))
            return "the command";
    LIST_EACH (label, &policy->request->labels)
        if (holds_value(*label, value))
            return "a label";
    return NULL;
}

/* A launch looks for the value too, but by then the blob may have been shipped. */
static bool refuse_copied_secrets(struct host *host, const struct policy *policy)
{
    LIST_EACH (secret, &policy->secrets) {
        const char *name = text_until(host->arena, secret->host, "=");
        const char *copy = find_copy(host->arena, policy, host_variable(host, name));
        if (!copy)
            continue;
        report_error(host->report, NOWHERE,
                     "%s holds the value of the secret %s, which would be stored in the blob", copy,
                     name);
        return report_hint(
            host->report, "let a shell in the sandbox expand it, as in: sh -c '... \"$%s\"'", name);
    }
    return true;
}

bool stored_secrets_search(struct host *host, const struct blob *blob)
{
    BLOB_EACH (secret, blob, BLOB_SECRETS) {
        const char *name = text_until(host->arena, secret.data, "="),
                   *value = host_variable(host, name);
        if (!value || !names_holds_secret(blob->bytes, blob->size, value))
            continue;
        report_error(
            host->report, NOWHERE,
            "the policy holds the value of the secret %s, which would be stored in the blob", name);
        return report_hint(host->report, "look for $%s in its paths and in a bubble's lines", name);
    }
    return true;
}

bool stored_secrets_check(struct host *host, const struct policy *policy)
{
    return refuse_stored_secrets(host->report, policy) && refuse_copied_secrets(host, policy);
}
