/* `bulle show --json`. Keys may be added, and none is ever removed. */
#include "compiler/bulle/show/summary.h"
#include "compiler/model/sections.h"

static json_t *describe_path(const struct summary *summary, const struct resolved_path *resolved)
{
    const char *outcome = summary_outcome(summary->arena, resolved);
    unsigned effective = summary_effective_rights(summary, resolved);
    return json_pack("{s:o, s:o, s:o, s:s?}", "path", json_text(summary->arena, resolved->real),
                     "outcome", json_text(summary->arena, text_until(summary->arena, outcome, " ")),
                     "detail", json_text(summary->arena, outcome), "effective",
                     effective ? setting_rights_name(effective) : NULL);
}

static json_t *describe_entries(const struct summary *summary)
{
    json_t *entries = json_array();
    for (const struct entry_result *result = summary->results;
         result < summary->results + summary->policy->entries.count; result++) {
        json_t *paths = json_array();
        LIST_EACH (resolved, &result->paths)
            json_array_append_new(paths, describe_path(summary, *resolved));
        json_array_append_new(
            entries,
            json_pack("{s:s, s:o, s:o, s:o}", "list",
                      setting_rights_name(setting_rights(result->entry->key)), "entry",
                      json_text(summary->arena, result->entry->value), "profile",
                      json_text(summary->arena, result->entry->layer->name), "results", paths));
    }
    return entries;
}

static json_t *describe_limits(const struct summary *summary)
{
    json_t *limits = json_array();
    LIST_EACH (limit, &summary->limits)
        json_array_append_new(limits, json_pack("{s:s, s:s, s:s, s:b, s:s}", "name", limit->name,
                                                "value", limit->value, "mechanism",
                                                limit->mechanism, "enforced", !limit->problem,
                                                "reason", limit->problem ? limit->problem : ""));
    return limits;
}

json_t *summary_json(const struct summary *summary)
{
    const struct policy *policy = summary->policy;
    struct arena *arena = summary->arena;
    json_t *json =
        json_pack("{s:i, s:s, s:o, s:o}", "schema", 1, "backend", summary->back_end,
                  "workspace_path", json_text(arena, summary->compilation->resolution.workspace),
                  "command", json_texts(arena, &policy->command));
    for (size_t list = 0; list < GRANT_LIST_COUNT; list++)
        json_object_set_new(json, setting_rights_name(setting_rights(grant_lists[list])),
                            json_texts(arena, &summary->granted[list]));
    json_object_set_new(json, "env_keys", json_texts(arena, &summary->variables));
    json_object_set_new(json, "add_exec", json_boolean(policy_is_on(policy, SETTING_ADD_EXEC)));
    json_object_set_new(json, "add_libs", json_boolean(policy_is_on(policy, SETTING_ADD_LIBS)));
    json_object_set_new(json, "mach_lookup", json_texts(arena, &policy->mach_services));
    json_object_set_new(json, "network", json_string(summary->network));
    json_object_set_new(json, "timeout",
                        json_text(arena, policy->limits[BLOB_TIMEOUT]
                                             ? policy->last[SETTING_TIMEOUT]->value
                                             : NULL));
    json_object_set_new(json, "limits", describe_limits(summary));
    json_object_set_new(json, "sandbox_policy", json_text(arena, policy_mode_name(policy)));
    SECTION_EACH (type)
        if (type->short_heading)
            section_add_json(arena, type, &summary->decoded, json);
    json_object_set_new(json, "host_list_mechanism",
                        json_text(arena, summary->host_list.mechanism));
    json_object_set_new(json, "kept_home", json_text(arena, summary->kept_home));
    json_object_set_new(json, "private_view_problem", json_text(arena, summary->view_problem));
    json_object_set_new(json, "open_on_this_kernel", json_texts(arena, &summary->open_here));
    json_object_set_new(json, "open_on_every_kernel", json_texts(arena, &summary->open_always));
    json_object_set_new(json, "resolution", describe_entries(summary));
    return json;
}
