/* `bulle show --json`. Keys may be added, and none is ever removed. */
#include "compiler/audit/dump.h"
#include "compiler/show/view.h"

static json_t *describe_finding(const struct view *view, const struct finding *finding)
{
    const char *outcome = view_outcome(view->arena, finding);
    unsigned effective = view_effective_rights(view, finding);
    return json_pack("{s:o, s:o, s:o, s:s?}", "path", json_text(view->arena, finding->real),
                     "outcome", json_text(view->arena, text_until(view->arena, outcome, " ")),
                     "detail", json_text(view->arena, outcome), "effective",
                     effective ? setting_rights_name(effective) : NULL);
}

static json_t *describe_entries(const struct view *view)
{
    json_t *entries = json_array();
    for (const struct entry_result *result = view->results;
         result < view->results + view->policy->entries.count; result++) {
        json_t *findings = json_array();
        LIST_EACH (finding, &result->findings)
            json_array_append_new(findings, describe_finding(view, *finding));
        json_array_append_new(
            entries,
            json_pack("{s:s, s:o, s:o, s:o}", "list",
                      setting_rights_name(setting_rights(result->entry->key)), "entry",
                      json_text(view->arena, result->entry->value), "profile",
                      json_text(view->arena, result->entry->layer->name), "results", findings));
    }
    return entries;
}

static json_t *describe_limits(const struct view *view)
{
    json_t *limits = json_array();
    LIST_EACH (limit, &view->limits)
        json_array_append_new(limits, json_pack("{s:s, s:s, s:s, s:b, s:s}", "name", limit->name,
                                                "value", limit->value, "mechanism",
                                                limit->mechanism, "enforced", !limit->problem,
                                                "reason", limit->problem ? limit->problem : ""));
    return limits;
}

json_t *view_json(const struct view *view)
{
    const struct policy *policy = view->policy;
    struct arena *arena = view->arena;
    json_t *json = json_pack("{s:s, s:o, s:o}", "backend", view->back_end, "workspace_path",
                             json_text(arena, view->compilation->resolution.workspace), "command",
                             json_texts(arena, &policy->command));
    for (enum setting_key key = SETTING_RO; key <= SETTING_RWX; key++)
        json_object_set_new(json, setting_rights_name(setting_rights(key)),
                            json_texts(arena, &view->paths[key]));
    json_object_set_new(json, "env_keys", json_texts(arena, &view->variables));
    json_object_set_new(json, "add_exec", json_boolean(policy_is_on(policy, SETTING_ADD_EXEC)));
    json_object_set_new(json, "add_libs", json_boolean(policy_is_on(policy, SETTING_ADD_LIBS)));
    json_object_set_new(json, "mach_lookup", json_texts(arena, &policy->mach_services));
    json_object_set_new(json, "network", json_string(view->network));
    json_object_set_new(json, "timeout",
                        json_text(arena, policy->limits[BLOB_TIMEOUT]
                                             ? policy->last[SETTING_TIMEOUT]->value
                                             : NULL));
    json_object_set_new(json, "limits", describe_limits(view));
    json_object_set_new(json, "sandbox_policy", json_text(arena, policy_mode_name(policy)));
    dump_add_isolation(arena, &view->decoded, json);
    json_object_set_new(json, "open_on_this_kernel", json_texts(arena, &view->open_here));
    json_object_set_new(json, "open_on_every_kernel", json_texts(arena, &view->open_always));
    json_object_set_new(json, "resolution", describe_entries(view));
    return json;
}
