/* Stacks the layers: config.toml's own grants, [defaults], the profiles, -c, then the flags. */
#include "compiler/merge/stages.h"
#include "grammar/shell/shell.h"

struct policy_request *policy_request_new(struct arena *arena, const struct config *config,
                                          struct blob_use use)
{
    struct policy_request *request = ARENA_NEW(arena, struct policy_request);
    *request =
        (struct policy_request){*config, .overrides = layer_new(arena, LAYER_DEFAULTS, "--set", ""),
                                .flags = layer_new(arena, LAYER_FLAGS, "command line", ""),
                                .target = BLOB_NATIVE_TARGET, .use = use};
    return request;
}

bool policy_is_on(const struct policy *policy, enum setting_key key)
{
    return setting_is_on(policy->last[key]);
}

bool policy_grants_workspace(const struct policy *policy)
{
    if (policy->stored) {
        LIST_EACH (grant, &policy->stored->grants)
            if (grant->place.root == BLOB_ROOT_WORKSPACE && !*grant->place.path &&
                grant->flags & BLOB_WRITE)
                return true;
        return false;
    }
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

bool policy_runs_agent(const struct policy *policy, const char *name)
{
    return policy->command.count && text_equal(path_name(policy->command.items[0]), name) &&
           policy_uses_profile(policy, name);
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
        if (policy->mode == MODE_READ_ONLY && setting->key == SETTING_ADD_DIR)
            report_warning(report, NOWHERE, "--add-dir %s is ignored under read-only",
                           setting->value);
        else if (setting_has_trait(setting->key, TRAIT_HOLE) || setting->key == SETTING_UNIX)
            LIST_PUSH(arena, &policy->holes, setting);
        else if (setting_rights(setting->key))
            LIST_PUSH(arena, &policy->entries, setting);
        else if (setting->key == SETTING_REVEAL)
            LIST_PUSH(arena, &policy->reveals, setting);
        else if (setting->key == SETTING_VAR)
            LIST_PUSH(arena, &policy->path_variables, setting);
        else if (setting->key == SETTING_MACH_LOOKUP)
            LIST_PUSH(arena, &policy->mach_services, setting->value);
    }
    LIST_EACH (setting, &layer->settings)
        if (setting->key == SETTING_DENY_MACH_LOOKUP && policy_applies(policy, setting))
            remove_text(&policy->mach_services, setting->value);
}

static bool choose_command(struct report *report, struct policy *policy)
{
    const struct setting *application = policy->last[SETTING_DEFAULT_APP];
    const text_list *given = &policy->request->command;
    /* No program's name starts with a dash, so such words are arguments for default_app. */
    policy->explicit_command =
        given->count && !(application && *application->value && **given->items == '-');
    if (application && !policy->explicit_command &&
        !shell_split(report, application->value, application->where, &policy->command))
        return false;
    LIST_EACH (word, given)
        LIST_PUSH(report->arena, &policy->command, *word);
    return true;
}

bool policy_merge(struct host *host, const struct policy_request *request, struct policy *policy)
{
    const struct config *config = &request->config;
    struct location named = NOWHERE;
    bool is_bubble = request->bubble.file;
    *policy =
        (struct policy){request, .target = request->target,
                        .portable = request->portable || request->target != BLOB_NATIVE_TARGET,
                        .workspace = request->workspace};
    LIST_PUSH(host->arena, &policy->layers, config->variables);
    LIST_PUSH(host->arena, &policy->layers, config->top);
    if (!request->skips_defaults)
        LIST_PUSH(host->arena, &policy->layers,
                  is_bubble ? merge_bubble_defaults(host, config) : config->defaults);
    if (!is_bubble)
        named = merge_select(host, policy);
    if ((is_bubble && !merge_bubble(host, policy)) || !merge_profiles(host, config, named, policy))
        return false;

    LIST_PUSH(host->arena, &policy->layers, request->overrides);
    LIST_PUSH(host->arena, &policy->layers, request->flags);
    if (!is_bubble && !merge_mode(host, policy))
        return false;

    LIST_EACH (layer, &policy->layers)
        apply_layer(host->report, *layer, policy);
    text_list_sort(&policy->mach_services);
    if (!merge_network(host->report, policy))
        return false;
    merge_network_variables(host, policy);
    return merge_environment(host, policy) && merge_limits(host->report, policy) &&
           merge_parameters(host->report, policy) &&
           (is_bubble || merge_private_view(host->report, policy)) &&
           choose_command(host->report, policy) && merge_agent_command(host, policy);
}
