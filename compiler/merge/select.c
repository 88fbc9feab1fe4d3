/* Which profiles apply when the request names none. */
#include "compiler/merge/stages.h"

static const char *real_directory(struct host *host, const char *path)
{
    return host_follow(host, host_expand_home(host, path)).real;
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

static const struct setting *default_profile(struct host *host,
                                             const struct policy_request *request)
{
    const struct config *config = &request->config;
    const struct setting *chosen =
        workspace_profile(host, config, request->workspace ? request->workspace : ".");
    for (size_t i = request->projects.count; !chosen && i--;)
        chosen = workspace_profile(host, config, request->projects.items[i]);
    chosen = chosen ? chosen : layer_find(config->defaults, SETTING_PROFILE);
    return chosen && *chosen->value ? chosen : NULL;
}

struct location merge_select(struct host *host, struct policy *policy)
{
    const struct policy_request *request = policy->request;
    if ((policy->profiles = request->profiles))
        return NOWHERE;
    const struct setting *fallback = layer_find(request->overrides, SETTING_PROFILE);
    if (!fallback && !request->skips_defaults)
        fallback = default_profile(host, request);
    policy->profiles = fallback ? fallback->value : "default";
    return fallback ? fallback->where : NOWHERE;
}
