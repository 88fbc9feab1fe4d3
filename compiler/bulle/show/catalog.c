/* What there is to choose from: profiles, resolvers and the configuration. */
#include "compiler/source/catalog.h"

#include "compiler/bulle/show/summary.h"
#include "compiler/host/site.h"
#include "compiler/resolve/tools.h"

static const char *describe_profile(struct host *host, const struct config *config,
                                    const char *name)
{
    /* One broken file must not hide the others. */
    struct report silent = report_start(host->arena, "");
    struct host quiet = host_start(&silent, host->environment);
    layer_list layers = {0};
    const char *description = "";
    if (!catalog_load(&quiet, config, name, &layers) || !layers.count)
        return text_format(host->arena, "(broken: \"bulle show %s\" says why)", name);
    LIST_EACH (layer, &layers) {
        const char *own = layer_value(*layer, SETTING_DESCRIPTION);
        own = own ? own : layer_value(*layer, SETTING_TITLE);
        description = own ? own : description;
    }
    if (text_starts_with(layers.items[0]->file, SITE_PROFILES))
        return text_concat(host->arena, "(this machine's) ", description);
    bool built_in = layers.items[0]->kind == LAYER_BUILT_IN;
    return text_concat(host->arena,
                       !built_in          ? "(yours) "
                       : layers.count > 1 ? "(extended) "
                                          : "",
                       description);
}

void show_profiles(struct host *host, const struct config *config, struct buffer *text)
{

    text_list names = catalog_names(host, config);
    LIST_EACH (name, &names)
        buffer_add_line(text, "%-16s %s", *name, describe_profile(host, config, *name));
}

void show_resolvers(struct host *host, struct buffer *text)
{
    struct roots roots;
    roots_bind(host, NULL, &roots);
    buffer_add_line(text, "%-16s %s", "which:NAME",
                    "a program on PATH, with its interpreter and libraries");
    buffer_add_line(text, "%-16s %s", "pkg:NAME", "that, and the directory two levels above it");
    for (const struct tool_query *query = tool_queries; query->name; query++) {
        struct tool_answer answer = tools_ask(host, &roots, query);
        text_list paths = {0};
        for (const struct place *place = answer.places; place < answer.places + answer.count;
             place++) {
            const char *path = roots_locate(host->arena, &roots, *place);
            LIST_PUSH(host->arena, &paths, path ? path : place_name(host->arena, *place));
        }
        buffer_add_line(text, "%-16s %s → %s", query->name, query->summary,
                        paths.count      ? text_join(host->arena, &paths, ", ")
                        : answer.problem ? answer.problem
                                         : "nothing");
    }
}

static void add_block(struct buffer *text, const char *heading, const struct layer *layer)
{
    if (!layer->settings.count)
        return;
    buffer_add_line(text, "  %s:", heading);
    show_layer(text, layer, NULL);
}

void show_config(const struct config *config, struct buffer *text)
{
    if (!config->directory) {
        buffer_add_line(text,
                        "no configuration directory: neither HOME nor XDG_CONFIG_HOME is set");
        return;
    }
    buffer_add_line(text, "directory: %s", config->directory);
    buffer_add_line(text, "profiles: %s", path_join(text->arena, config->directory, "profiles"));
    buffer_add_line(text, "file: %s%s", path_join(text->arena, config->directory, "config.toml"),
                    config->found ? "" : " (not there)");
    add_block(text, "every run", config->top);
    add_block(text, "[defaults]", config->defaults);
    LIST_EACH (setting, &config->variables->settings)
        buffer_add_line(text, "  [vars] %s", setting->value);
    LIST_EACH (layer, &config->workspaces)
        if (layer_find(*layer, SETTING_PROFILE))
            buffer_add_line(text, "  [workspace.\"%s\"] profile: %s", (*layer)->name,
                            layer_value(*layer, SETTING_PROFILE));
    LIST_EACH (layer, &config->profiles)
        add_block(text, text_format(text->arena, "[profiles.%s]", (*layer)->name), *layer);
}
