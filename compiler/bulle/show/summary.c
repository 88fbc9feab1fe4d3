#include "compiler/bulle/show/summary.h"

#include "compiler/host/namespaces.h"
#include "compiler/model/openings.h"
#include "compiler/model/sections.h"
#include "stub/blob/names_index.h"
#include "stub/system/abi.h"
#include "stub/system/private_places.h"

static bool is_in_force(const struct resolved_path *resolved)
{
    return resolved->outcome <= OUTCOME_UNCHECKED;
}

static void gather_paths(struct summary *summary)
{
    struct table rights = {0};
    text_list paths = {0};
    LIST_EACH (resolved, &summary->compilation->resolution.paths) {
        for (int alias = 0; alias <= 1 && is_in_force(resolved); alias++) {
            const char *path = alias || !resolved->real ? resolved->named : resolved->real;
            unsigned *held = table_value(summary->arena, &rights, path, sizeof *held);
            *held |= resolved->flags & BLOB_RIGHTS;
            LIST_PUSH(summary->arena, &paths, path);
        }
    }
    text_list_sort(&paths);
    LIST_EACH (path, &paths)
        for (size_t list = 0; list < GRANT_LIST_COUNT; list++)
            if (setting_rights(grant_lists[list]) ==
                *(const unsigned *)table_find(&rights, *path, strlen(*path)))
                LIST_PUSH(summary->arena, &summary->granted[list], *path);
}

/* Paths are resolved in the order of the entries. */
static void gather_results(struct summary *summary)
{
    const setting_list *entries = &summary->policy->entries;
    summary->results = arena_allocate(summary->arena, entries->count, sizeof *summary->results);
    for (size_t i = 0; i < entries->count; i++)
        summary->results[i].entry = entries->items[i];
    struct entry_result *result = summary->results;
    LIST_EACH (resolved, &summary->compilation->resolution.paths) {
        if (resolved->cause != CAUSE_ENTRY)
            continue;
        while (result->entry != resolved->origin)
            result++;
        LIST_PUSH(summary->arena, &result->paths, resolved);
    }
}

static void add_variable(struct summary *summary, const char *assignment)
{
    LIST_PUSH(summary->arena, &summary->variables, text_until(summary->arena, assignment, "="));
}

static void gather_variables(struct summary *summary)
{
    const struct blob *blob = &summary->compilation->blob;
    struct names_index index =
        names_index_build(blob, arena_allocate(summary->arena, names_index_size(blob), 1));
    for (char *const *variable = summary->host->environment; *variable; variable++) {
        const struct names_entry *decider = names_index_decide(&index, *variable);
        if (decider && decider->kind == BLOB_ENV_PASS)
            add_variable(summary, *variable);
    }
    BLOB_EACH (record, blob, BLOB_ENVIRONMENT)
        if (record.kind == BLOB_ENV_SET || record.kind == BLOB_ENV_SEARCH)
            add_variable(summary, record.kind == BLOB_ENV_SET ? record.data : "PATH");
    text_list_sort(&summary->variables);
}

static void gather_private_view(struct summary *summary)
{
    const struct resolution *resolution = &summary->compilation->resolution;
    const char *state = resolution->roots.named[BLOB_ROOT_STATE];
    char name[KEPT_HOME_NAME_SIZE];
    if (!summary->policy->private_view.level || summary->policy->portable)
        return;
    kept_home_name(summary->policy->private_view.agent, resolution->workspace, name);
    summary->kept_home =
        state ? text_format(summary->arena, "%s/" KEPT_HOMES "/%s/home", state, name) : NULL;
    summary->view_problem = namespaces_problem(summary->host);
}

static void warn_without_namespaces(struct host *host, const struct blob *blob)
{
    bool needs_them = blob->target == BLOB_NATIVE_TARGET && blob->needs & BLOB_NEEDS_USER_NAMESPACE;
    const char *problem = needs_them ? namespaces_problem(host) : NULL;
    if (problem)
        report_warning(host->report, NOWHERE,
                       "this policy cannot run here, since it needs user namespaces: %s", problem);
}

struct summary summary_start(struct host *host, const struct compilation *compilation)
{
    const struct blob *blob = &compilation->blob;
    struct summary summary = {host, host->arena, compilation, &compilation->policy,
                              .text.arena = host->arena};
    const char *problem;
    unsigned abi = summary.abi = abi_query(&problem);
    summary.back_end = blob->target == BLOB_MACOS ? "macos-seatbelt" : "linux-landlock";
    decoded_from_blob(host->arena, "", blob, &summary.decoded);
    summary.network = describe_network(&summary.decoded.blob);
    summary.open_always = openings_always(host->arena, blob);
    summary.open_here = openings_at(host->arena, blob, abi);
    if (!abi && blob->target == BLOB_NATIVE_TARGET && blob->target != BLOB_MACOS &&
        !decoded_runs_without_landlock(&summary.decoded))
        report_warning(host->report, NOWHERE, "nothing can run here: %s", problem);
    warn_without_namespaces(host, blob);
    gather_paths(&summary);
    gather_results(&summary);
    gather_variables(&summary);
    gather_private_view(&summary);
    if (blob->counts[BLOB_HOSTS] && blob->target == BLOB_NATIVE_TARGET)
        summary.host_list = namespaces_plan_host_list(namespaces_problem(host), summary.abi,
                                                      blob->needs & BLOB_NEEDS_USER_NAMESPACE);
    summary_gather_limits(&summary);
    return summary;
}

const char *summary_outcome(struct arena *arena, const struct resolved_path *resolved)
{
    switch (resolved->outcome) {
    case OUTCOME_GRANTED:
    case OUTCOME_UNCHECKED:
        return "granted";
    case OUTCOME_CREATED:
        return resolved->flags & BLOB_CREATE_FILE ? "created (file)" : "created (dir)";
    case OUTCOME_COVERED:
        return "granted by another entry";
    case OUTCOME_DEFERRED:
        return "deferred to bullec link";
    case OUTCOME_UNTRUSTED:
        return text_format(arena, "skipped (chosen by %s, which %s can write)", resolved->remark,
                           resolved->chooser);
    default:
        return text_format(arena, "skipped (%s)", resolved->remark);
    }
}

unsigned summary_effective_rights(const struct summary *summary,
                                  const struct resolved_path *resolved)
{
    return is_in_force(resolved) && resolved->real
               ? coverage_at(&summary->compilation->resolution.granted, resolved->real)
               : 0;
}
