/* Stacks the layers: config.toml's own grants, [defaults], the profiles, -c, then the flags. */
#include "compiler/merge/stages.h"
#include "grammar/shell/shell.h"

bool policy_is_on(const struct policy *policy, enum setting_key key)
{
    return setting_is_on(policy->last[key]);
}

bool policy_grants_workspace(const struct policy *policy)
{
    return !policy_is_on(policy, SETTING_NO_WORKSPACE) &&
           (policy->mode == MODE_NONE || policy->mode == MODE_WORKSPACE_WRITE);
}

bool policy_applies(const struct policy *policy, const struct setting *setting)
{
    enum platform platform = policy->target == BLOB_MACOS ? PLATFORM_MACOS : PLATFORM_LINUX;
    return setting->platform == PLATFORM_ANY || setting->platform == platform;
}

bool policy_uses_profile(const struct policy *policy, const char *name)
{
    LIST_EACH (layer, &policy->layers)
        if ((*layer)->kind == LAYER_BUILT_IN && text_equal((*layer)->name, name))
            return true;
    return false;
}

void policy_trust_links(struct arena *arena, trusted_link_list *list, const text_list *links,
                        const char *leads_to)
{
    LIST_EACH (link, links)
        LIST_PUSH(arena, list, (struct trusted_link){*link, leads_to});
}

static void remove_text(text_list *list, const char *text)
{
    size_t kept = 0;
    LIST_EACH (item, list)
        if (!text_equal(*item, text))
            list->items[kept++] = *item;
    list->count = kept;
}

static void apply_layer(struct report *report, const struct layer *layer, struct policy *policy)
{
    struct arena *arena = report->arena;
    LIST_EACH (setting, &layer->settings) {
        if (!policy_applies(policy, setting))
            continue;
        policy->last[setting->key] = setting;
        if (policy->mode == MODE_READ_ONLY && setting->key == SETTING_RW &&
            text_equal(setting->name, "--add-dir"))
            report_warning(report, NOWHERE, "--add-dir %s is ignored under read-only",
                           setting->value);
        else if (setting->key >= SETTING_PROTECT && setting->key <= SETTING_UNIX)
            LIST_PUSH(arena, &policy->holes, setting);
        else if (setting_rights(setting->key))
            LIST_PUSH(arena, &policy->entries, setting);
        else if (setting->key == SETTING_VAR)
            LIST_PUSH(arena, &policy->path_variables, setting);
        else if (setting->key == SETTING_MACH_LOOKUP)
            LIST_PUSH(arena, &policy->mach_services, setting->value);
    }
    LIST_EACH (setting, &layer->settings)
        if (setting->key == SETTING_DENY_MACH_LOOKUP && policy_applies(policy, setting))
            remove_text(&policy->mach_services, setting->value);
}

static bool choose_command(struct report *report, const struct request *request,
                           struct policy *policy)
{
    const struct setting *application = policy->last[SETTING_DEFAULT_APP];
    policy->command = request->words;
    policy->explicit_command = request->words.count > 0;
    return policy->explicit_command || !application ||
           shell_split(report, application->value, application->where, &policy->command);
}

bool policy_merge_for(struct host *host, const struct request *request, const struct config *config,
                      enum blob_target target, struct policy *policy)
{
    struct location named = NOWHERE;
    bool is_bubble = layer_find(request->flags, SETTING_BUBBLE);
    *policy =
        (struct policy){.target = target, .wants_link = request_has(request, SETTING_PORTABLE)};
    policy->portable = policy->wants_link || target != BLOB_NATIVE_TARGET;
    LIST_PUSH(host->arena, &policy->layers, config->variables);
    LIST_PUSH(host->arena, &policy->layers, config->top);
    if (!request_has(request, SETTING_NO_DEFAULTS))
        LIST_PUSH(host->arena, &policy->layers,
                  is_bubble ? merge_bubble_defaults(host, config) : config->defaults);
    if (!(policy->overrides = merge_overrides(host->report, request)))
        return false;
    if (!(is_bubble ? merge_bubble(host, request, policy)
                    : merge_select(host, request, config, policy, &named)) ||
        !merge_profiles(host, config, named, policy))
        return false;

    LIST_PUSH(host->arena, &policy->layers, policy->overrides);
    LIST_PUSH(host->arena, &policy->layers, request->flags);
    if (!is_bubble && !merge_mode(host, request, config, policy))
        return false;

    LIST_EACH (layer, &policy->layers)
        apply_layer(host->report, *layer, policy);
    text_list_sort(&policy->mach_services);
    return merge_network(host->report, policy) && merge_environment(host, policy) &&
           merge_limits(host->report, policy) && choose_command(host->report, request, policy);
}

bool policy_merge(struct host *host, const struct request *request, const struct config *config,
                  struct policy *policy)
{
    const char *name = layer_value(request->flags, SETTING_TARGET);
    enum blob_target target = BLOB_NATIVE_TARGET;
    for (enum blob_target other = 0; name && other < BLOB_TARGET_COUNT; other++)
        target = text_equal(blob_target_name(other), name) ? other : target;
    return policy_merge_for(host, request, config, target, policy);
}
