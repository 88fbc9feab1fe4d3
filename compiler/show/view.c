#include "compiler/show/view.h"

#include "compiler/audit/describe.h"
#include "compiler/audit/openings.h"
#include "stub/abi.h"
#include "stub/names.h"

static bool is_in_force(const struct finding *finding)
{
    return finding->outcome <= OUTCOME_UNCHECKED;
}

static void gather_paths(struct view *view)
{
    struct table rights = {0};
    text_list paths = {0};
    LIST_EACH (finding, &view->compilation->resolution.findings) {
        for (int alias = 0; alias <= 1 && is_in_force(finding); alias++) {
            const char *path = alias || !finding->real ? finding->named : finding->real;
            unsigned *held = table_value(view->arena, &rights, path, sizeof *held);
            *held |= finding->flags & BLOB_RIGHTS;
            LIST_PUSH(view->arena, &paths, path);
        }
    }
    text_list_sort(&paths);
    LIST_EACH (path, &paths)
        for (enum setting_key key = SETTING_RO; key <= SETTING_RWX; key++)
            if (setting_rights(key) == *(const unsigned *)table_find(&rights, *path, strlen(*path)))
                LIST_PUSH(view->arena, &view->paths[key], *path);
}

/* Findings are made in the order of the entries. */
static void gather_results(struct view *view)
{
    const setting_list *entries = &view->policy->entries;
    view->results = arena_allocate(view->arena, entries->count, sizeof *view->results);
    for (size_t i = 0; i < entries->count; i++)
        view->results[i].entry = entries->items[i];
    struct entry_result *result = view->results;
    LIST_EACH (finding, &view->compilation->resolution.findings) {
        if (finding->cause != CAUSE_ENTRY)
            continue;
        while (result->entry != finding->origin)
            result++;
        LIST_PUSH(view->arena, &result->findings, finding);
    }
}

static void add_variable(struct view *view, const char *assignment)
{
    LIST_PUSH(view->arena, &view->variables, text_until(view->arena, assignment, "="));
}

static void gather_variables(struct view *view)
{
    const struct blob *blob = &view->compilation->blob;
    struct blob_record decider;
    for (char *const *variable = view->host->environment; *variable; variable++)
        if (names_decide(blob, *variable, &decider) >= 0 && decider.kind == BLOB_ENV_PASS)
            add_variable(view, *variable);
    BLOB_EACH (record, blob, BLOB_ENVIRONMENT)
        if (record.kind == BLOB_ENV_SET || record.kind == BLOB_ENV_SEARCH)
            add_variable(view, record.kind == BLOB_ENV_SET ? record.data : "PATH");
    text_list_sort(&view->variables);
}

struct view view_start(struct host *host, const struct compilation *compilation)
{
    const struct blob *blob = &compilation->blob;
    struct view view = {host, host->arena, compilation, &compilation->policy,
                        .text.arena = host->arena};
    const char *problem;
    unsigned abi = view.abi = abi_query(&problem);
    view.back_end = blob->target == BLOB_MACOS ? "macos-seatbelt" : "linux-landlock";
    decoded_from_blob(host->arena, "", blob, &view.decoded);
    view.network = describe_network(&view.decoded.blob);
    view.open_always = openings_always(host->arena, blob);
    view.open_here = openings_at(host->arena, blob, abi);
    if (!abi && blob->target == BLOB_NATIVE_TARGET && blob->target != BLOB_MACOS &&
        !blob->counts[BLOB_OUTER])
        report_warning(host->report, NOWHERE, "nothing can run here: %s", problem);
    gather_paths(&view);
    gather_results(&view);
    gather_variables(&view);
    view_gather_limits(&view);
    return view;
}

const char *view_outcome(struct arena *arena, const struct finding *finding)
{
    switch (finding->outcome) {
    case OUTCOME_GRANTED:
    case OUTCOME_UNCHECKED:
        return "granted";
    case OUTCOME_CREATED:
        return finding->flags & BLOB_CREATE_FILE ? "created (file)" : "created (dir)";
    case OUTCOME_COVERED:
        return "granted by another entry";
    case OUTCOME_DEFERRED:
        return "deferred to bullec link";
    case OUTCOME_UNTRUSTED:
        return text_format(arena, "skipped (chosen by %s, which the policy can write)",
                           finding->remark);
    default:
        return text_format(arena, "skipped (%s)", finding->remark);
    }
}

unsigned view_effective_rights(const struct view *view, const struct finding *finding)
{
    return is_in_force(finding) && finding->real
               ? coverage_at(&view->compilation->resolution.granted, finding->real)
               : 0;
}
