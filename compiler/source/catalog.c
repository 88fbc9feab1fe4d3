#include "compiler/source/catalog.h"

#include "compiler/host/site.h"
#include "compiler/source/schema.h"

static bool catalog_is_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if ((uint8_t)*at < ' ' || strchr("/,=\x7F", *at))
            return false;
    return *name && *name != '.' && *name != '-';
}

static const struct built_in_profile *find_built_in(const char *name)
{
    for (const struct built_in_profile *profile = built_in_profiles; *profile->name; profile++)
        if (text_equal(profile->name, name))
            return profile;
    return NULL;
}

const char *catalog_built_in(const char *name)
{
    const struct built_in_profile *profile = find_built_in(name);
    return profile ? built_in_text + profile->text : NULL;
}

static const char *relative_file(struct arena *arena, const char *name)
{
    return text_concat(arena, text_concat(arena, "profiles/", name), ".toml");
}

const char *catalog_file(struct host *host, const struct config *config, const char *name)
{
    return config->directory
               ? path_join(host->arena, config->directory, relative_file(host->arena, name))
               : NULL;
}

bool catalog_parse(struct report *report, const struct source *source, struct layer *layer)
{
    const struct toml_node *top = toml_parse(report, source);
    return top && schema_read(report, top, IN_PROFILE, layer);
}

static void load_built_in(struct arena *arena, const char *name, layer_list *layers)
{
    const struct built_in_profile *profile = find_built_in(name);
    if (!profile)
        return;
    struct source *source = ARENA_NEW(arena, struct source);
    *source = (struct source){text_concat(arena, "built-in:", relative_file(arena, name)),
                              built_in_text + profile->text, profile->size, false};
    struct layer *layer = layer_new(arena, LAYER_BUILT_IN, name, source->name);
    LIST_RESERVE(arena, &layer->settings, profile->setting_count);
    layer->settings.count = profile->setting_count;
    const struct built_in_setting *stored = built_in_settings + profile->first_setting;
    for (size_t i = 0; i < profile->setting_count; i++, stored++)
        layer->settings.items[i] =
            (struct setting){stored->key,
                             stored->platform,
                             built_in_text + stored->name,
                             built_in_text + stored->value,
                             {source, stored->line, stored->offset, stored->size},
                             layer};
    LIST_PUSH(arena, layers, layer);
}

static bool load_file(struct host *host, const struct config *config, const char *name,
                      layer_list *layers)
{
    LIST_EACH (layer, &config->pending) {
        if (text_equal((*layer)->name, name)) {
            LIST_PUSH(host->arena, layers, *layer);
            return true;
        }
    }
    const struct source *source;
    const char *path = catalog_file(host, config, name);
    int found = path ? config_read_file(host, path, &source) : 0;

    if (found <= 0)
        return found == 0;
    const char *file = path_join(host->arena, config->label, relative_file(host->arena, name));
    struct layer *layer = layer_new(host->arena, LAYER_PROFILE, name, file);
    LIST_PUSH(host->arena, layers, layer);
    return catalog_parse(host->report, source, layer);
}

/* NULL if this machine has none of that name. */
static const char *team_file(struct host *host, const char *name)
{
    const char *path = path_join(host->arena, SITE_DIRECTORY, relative_file(host->arena, name));
    return site_has(host, path) ? path : NULL;
}

static bool load_team_file(struct host *host, const char *name, layer_list *layers)
{
    const struct source *source;
    const char *path = team_file(host, name);
    int found = path ? config_read_file(host, path, &source) : 0;
    if (found <= 0)
        return found == 0;
    struct layer *layer = layer_new(host->arena, LAYER_PROFILE, name, path);
    LIST_PUSH(host->arena, layers, layer);
    return site_require_kept_by_root(host, path) && catalog_parse(host->report, source, layer);
}

bool catalog_yields_to_user(const char *name)
{
    return text_is_among(name, TEXTS("private", "ssh"));
}

bool catalog_load(struct host *host, const struct config *config, const char *name,
                  layer_list *layers)
{
    size_t before = layers->count;
    if (!catalog_is_name(name))
        return true;
    if (!catalog_yields_to_user(name))
        load_built_in(host->arena, name, layers);
    if (!load_team_file(host, name, layers))
        return false;
    LIST_EACH (layer, &config->profiles)
        if (text_equal((*layer)->name, name))
            LIST_PUSH(host->arena, layers, *layer);
    if (!load_file(host, config, name, layers))
        return false;
    if (layers->count == before)
        load_built_in(host->arena, name, layers);
    return true;
}

bool catalog_has(struct host *host, const struct config *config, const char *name)
{
    return catalog_built_in(name) || (catalog_is_name(name) && team_file(host, name)) ||
           catalog_has_own(host, config, name);
}

bool catalog_has_own(struct host *host, const struct config *config, const char *name)
{
    if (!catalog_is_name(name))
        return false;
    LIST_EACH (layer, &config->profiles)
        if (text_equal((*layer)->name, name))
            return true;
    const char *path = catalog_file(host, config, name);
    return path && host_exists(host_examine(host, path)->kind);
}

const char *catalog_name_of(struct arena *arena, const char *file)
{
    if (!text_ends_with(file, ".toml"))
        return NULL;
    const char *name = text_copy(arena, file, strlen(file) - strlen(".toml"));
    return catalog_is_name(name) ? name : NULL;
}

text_list catalog_names(struct host *host, const struct config *config)
{
    text_list names = {0}, files = {0};
    for (const struct built_in_profile *profile = built_in_profiles; *profile->name; profile++)
        LIST_PUSH(host->arena, &names, profile->name);
    LIST_EACH (layer, &config->profiles)
        if (catalog_is_name((*layer)->name))
            LIST_PUSH(host->arena, &names, (*layer)->name);
    if (config->directory)
        files = host_list(host, path_join(host->arena, config->directory, "profiles"));
    text_list shared =
        site_has(host, SITE_PROFILES) ? host_list(host, SITE_PROFILES) : (text_list){0};
    LIST_EACH (file, &shared)
        LIST_PUSH(host->arena, &files, *file);
    LIST_EACH (file, &files) {
        const char *name = catalog_name_of(host->arena, *file);
        if (name)
            LIST_PUSH(host->arena, &names, name);
    }
    text_list_sort(&names);
    return names;
}
