#include "compiler/compile.h"

#include "compiler/emit/seatbelt.h"
#include "compiler/resolve/exposure.h"
#include "stub/status.h"

static bool refuse_stored_secrets(struct report *report, const struct policy *policy)
{
    if (policy->last[SETTING_ENV_FILE]) {
        report_error(report, NOWHERE, "--env-file would store its values in the blob");
        return report_hint(report, "pass each name with --env NAME, and set its value at launch");
    }
    if (policy->copied_secret) {
        report_error(report, NOWHERE,
                     "$%s looks like a secret, and its value would be stored in the blob",
                     policy->copied_secret);
        return report_hint(report, "pass it under its own name: env:%s:$%s", policy->copied_secret,
                           policy->copied_secret);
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

static void guard_rules(struct host *host, const struct request *request,
                        const struct config *config, guarded_list *guarded)
{
    LIST_EACH (flag, &request->flags->settings)
        if (flag->key == SETTING_RULES)
            exposure_add(host, guarded, "the rules", flag->value);
    if (!config->directory || request_has(request, SETTING_IGNORE_RULES))
        return;
    const char *directory = path_join(host->arena, config->directory, "rules");
    text_list names = host_list(host, directory);
    exposure_add(host, guarded, "the configuration", directory);
    LIST_EACH (name, &names)
        exposure_add(host, guarded, "the configuration", path_join(host->arena, directory, *name));
}

static guarded_list guarded_files(struct host *host, const struct request *request,
                                  const struct compilation *compilation)
{
    /* A trace's output is its report. */
    const char *blob =
        request->command == COMMAND_TRACE ? NULL : layer_value(request->flags, SETTING_OUTPUT);
    guarded_list guarded =
        exposure_guarded(host, &compilation->resolution.roots, &compilation->config, blob);
    if (compilation->policy.bubble_file)
        exposure_add(host, &guarded, "the configuration", compilation->policy.bubble_file);
    if (request->command == COMMAND_GATE)
        guard_rules(host, request, &compilation->config, &guarded);
    /* A profile may be a link out of the configuration directory. */
    LIST_EACH (layer, &compilation->policy.layers)
        if ((*layer)->kind != LAYER_BUILT_IN && (*layer)->settings.count &&
            (*layer)->settings.items->where.source)
            exposure_add(host, &guarded, "the configuration",
                         (*layer)->settings.items->where.source->name);
    return guarded;
}

static bool check_exposure(struct host *host, const struct request *request, enum purpose purpose,
                           const struct compilation *compilation)
{
    guarded_list guarded = guarded_files(host, request, compilation);
    text_list told = {0};
    bool strict = request_has(request, SETTING_STRICT);
    /* A blob's workspace is not known yet, so that part is left to the launch. */
    bool unbound = purpose == PURPOSE_FILE && !compilation->policy.workspace;
    LIST_EACH (finding, &compilation->resolution.findings) {
        if (!(finding->flags & BLOB_WRITE) || !finding->real || !finding_is_stored(finding) ||
            (unbound && finding->place.root == BLOB_ROOT_WORKSPACE))
            continue;
        LIST_EACH (file, &guarded) {
            if (!exposure_reaches(file, finding->real) || text_list_has(&told, file->what) ||
                (!exposure_reaches_link(file, finding->real) &&
                 resolution_protects(host, &compilation->resolution, file->real)))
                continue;
            const char *message =
                text_format(host->arena, "the command can write %s, and so rewrite %s (%s)",
                            finding->real, file->what, file->path);
            LIST_PUSH(host->arena, &told, file->what);
            if (strict)
                return report_failure(host->report, STATUS_POLICY, NOWHERE, "--strict: %s",
                                      message);
            report_warning(host->report, NOWHERE, "%s", message);
        }
    }
    return true;
}

static bool check_target(struct report *report, const struct policy *policy, enum purpose purpose)
{
    if (policy->target == BLOB_MACOS)
        return seatbelt_check(report, policy, purpose);
    return BLOB_NATIVE_TARGET != BLOB_MACOS ||
           report_error(report, NOWHERE, "a Mac has no seccomp filters; compile for %s on Linux",
                        blob_target_name(policy->target));
}

bool compile_merge(struct host *host, const struct request *request, enum purpose purpose,
                   struct compilation *result)
{
    return config_load(host, layer_value(request->flags, SETTING_CONFIG), &result->config) &&
           policy_merge(host, request, &result->config, &result->policy) &&
           check_target(host->report, &result->policy, purpose) &&
           (purpose != PURPOSE_FILE || refuse_stored_secrets(host->report, &result->policy));
}

bool compile_merged(struct host *host, const struct request *request, enum purpose purpose,
                    struct compilation *result)
{
    return resolve(host, &result->policy, purpose, &result->resolution) &&
           check_exposure(host, request, purpose, result) &&
           emit(host->report, &result->policy, &result->resolution, purpose != PURPOSE_RUN,
                &result->blob);
}

bool compile(struct host *host, const struct request *request, enum purpose purpose,
             struct compilation *result)
{
    return compile_merge(host, request, purpose, result) &&
           compile_merged(host, request, purpose, result);
}
