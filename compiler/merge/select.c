/* Which profiles, and which workspace, a command line means. */
#include "compiler/merge/stages.h"
#include "compiler/source/catalog.h"

static bool is_workspace(struct host *host, const struct config *config, const char *word)
{
    if (strchr(word, '/') || text_equal(word, ".") || text_equal(word, ".."))
        return true;
    /* A directory must never stand in for profiles: a checkout could hold one called "a,offline".
     */
    text_list names = text_split(host->arena, word, ',');
    LIST_EACH (name, &names)
        if (catalog_has(host, config, text_trim(host->arena, *name)))
            return false;
    return *word && host_walk(host, "/", host_absolute(host, word)).kind == HOST_DIRECTORY;
}

static const char *real_directory(struct host *host, const char *path)
{
    return host_walk(host, "/", host_absolute(host, host_expand_home(host, path))).real;
}

static const struct setting *workspace_profile(struct host *host, const struct config *config,
                                               const char *workspace)
{
    const struct setting *chosen = NULL;
    LIST_EACH (block, &config->workspaces)
        if (layer_find(*block, SETTING_PROFILE) &&
            text_equal(real_directory(host, (*block)->name), real_directory(host, workspace)))
            chosen = layer_find(*block, SETTING_PROFILE);
    return chosen;
}

static const struct setting *default_profile(struct host *host, const struct request *request,
                                             const struct config *config, const char *workspace)
{
    const struct setting *chosen = workspace_profile(host, config, workspace ? workspace : ".");
    if (!chosen && request->repository)
        chosen = workspace_profile(host, config, request->repository);
    chosen = chosen ? chosen : layer_find(config->defaults, SETTING_PROFILE);
    return chosen && *chosen->value ? chosen : NULL;
}

static const char *flagged_profiles(struct arena *arena, const struct request *request)
{
    text_list names = {0};
    LIST_EACH (setting, &request->flags->settings)
        if (setting->key == SETTING_PROFILE)
            LIST_PUSH(arena, &names, setting->value);
    return names.count ? text_join(arena, &names, ",") : NULL;
}

bool merge_select(struct host *host, const struct request *request, const struct config *config,
                  struct policy *policy, struct location *where)
{
    const text_list *words = &request->positionals;
    size_t next = 0;
    policy->profiles = flagged_profiles(host->arena, request);
    if (!policy->profiles && words->count && !is_workspace(host, config, words->items[0]))
        policy->profiles = words->items[next++];
    if (next < words->count)
        policy->workspace = words->items[next++];
    if (next == 2 && catalog_has(host, config, policy->workspace))
        report_warning(
            host->report, NOWHERE,
            "\"%s\" is taken for the workspace; write ./%s for that, or %s,%s for the profile",
            policy->workspace, policy->workspace, policy->profiles, policy->workspace);
    if (next < words->count) {
        report_error(host->report, NOWHERE, "unexpected argument \"%s\"", words->items[next]);
        return report_hint(host->report,
                           "profiles come first, then the workspace; put -- before the command");
    }

    const struct setting *fallback =
        policy->profiles ? NULL : layer_find(policy->overrides, SETTING_PROFILE);
    if (!policy->profiles && !fallback && !request_has(request, SETTING_NO_DEFAULTS))
        fallback = default_profile(host, request, config, policy->workspace);
    *where = fallback ? fallback->where : NOWHERE;
    if (!policy->profiles)
        policy->profiles = fallback ? fallback->value : "default";
    return true;
}
