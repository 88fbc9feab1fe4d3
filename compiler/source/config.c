#include "compiler/source/config.h"

#include "compiler/source/schema.h"
#include "stub/blob/places.h"
#include "stub/system/status.h"

#include <errno.h>

/* The link to nowhere that is the directory or lies on the way to it; or NULL. */
static const char *broken_link(struct host *host, const char *directory)
{
    while (*directory && host_examine(host, directory)->error == ENOENT)
        directory = path_parent(host->arena, directory);
    bool is_link = *directory && host_examine(host, directory)->kind == HOST_LINK;
    return is_link && host_follow(host, directory).kind == HOST_MISSING ? directory : NULL;
}

bool config_refuse_broken_link(struct host *host, const char *directory)
{
    const char *link = broken_link(host, directory);
    return !link || report_failure(host->report, STATUS_USAGE, NOWHERE,
                                   "cannot read %s: it is a link that leads nowhere", link);
}

int config_read_file(struct host *host, const char *path, const struct source **source)
{
    const char *directory = path_parent(host->arena, path);
    /* Most profiles have no file, and the answer for their directory is remembered. */
    if (*path == '/' && host_examine(host, directory)->error == ENOENT &&
        !broken_link(host, directory))
        return 0;
    struct source *read = ARENA_NEW(host->arena, struct source);
    int error = host_read(host, path, HOST_LARGEST_TEXT, read);
    *source = read;
    if (!error)
        return 1;
    if (error == ENOENT && !config_refuse_broken_link(host, directory))
        return -1;
    if ((error == ENOENT || error == ENOTDIR) && host_examine(host, path)->kind != HOST_LINK) {
        /* A file of this name that appears later changes the policy, and make must notice. */
        if (host_exists(host_examine(host, directory)->kind))
            LIST_PUSH(host->arena, &host->inputs, directory);
        return 0;
    }
    if (host_sandbox_hides(path, error)) {
        report_note(host->report, "an outer sandbox hides %s, so it is not used", path);
        return 0;
    }
    host_report_unreadable(host, STATUS_USAGE, path, error, HOST_LARGEST_TEXT);
    return -1;
}

static bool read_named(struct host *host, const struct config *config,
                       const struct toml_node *tables, enum schema_scope scope, layer_list *layers)
{
    bool valid = true;
    TOML_EACH (table, tables) {
        const char *name = table->key->text;
        struct layer *layer = layer_new(host->arena, LAYER_PROFILE, name, config->top->file);
        valid &= schema_read(host->report, table, scope, layer);
        if (scope == IN_WORKSPACE && *name != '/' && !text_starts_with(name, "~/"))
            valid = report_error(host->report, table->key->where,
                                 "a workspace is keyed by its absolute path");
        else if (scope == IN_WORKSPACE && strpbrk(name, "*?[{$") &&
                 !host_exists(host_follow(host, host_expand_home(host, name)).kind))
            report_warning(host->report, table->key->where,
                           "no directory is named %s, and a workspace's path takes no wildcard or "
                           "variable; give each workspace a table of its own",
                           name);
        LIST_PUSH(host->arena, layers, layer);
    }
    return valid;
}

static bool read_variables(struct host *host, const struct toml_node *table, struct layer *layer)
{
    bool valid = true;
    TOML_EACH (node, table) {
        if (!schema_expect(host->report, node, TOML_STRING, "a path in quotes")) {
            valid = false;
            continue;
        }
        const char *assignment = text_format(host->arena, "%s=%s", node->key->text, node->text);
        LIST_PUSH(
            host->arena, &layer->settings,
            (struct setting){SETTING_VAR, PLATFORM_ANY, "vars", assignment, node->where, layer});
    }
    return valid;
}

static bool read_config(struct host *host, const struct toml_node *top, struct config *config)
{
    if (!top || !schema_read(host->report, top, IN_CONFIG, config->top))
        return false;
    bool valid = true;
    TOML_EACH (node, top) {
        if (text_equal(node->key->text, "defaults"))
            valid &= schema_read(host->report, node, IN_DEFAULTS, config->defaults);
        else if (text_equal(node->key->text, "profiles"))
            valid &= read_named(host, config, node, IN_PROFILE, &config->profiles);
        else if (text_equal(node->key->text, "workspace"))
            valid &= read_named(host, config, node, IN_WORKSPACE, &config->workspaces);
        else if (text_equal(node->key->text, "vars"))
            valid &= read_variables(host, node, config->variables);
    }
    return valid;
}

void config_locate(struct host *host, const char *directory, struct config *config)
{
    char usual[BLOB_PATH_SIZE];
    *config = (struct config){.directory = directory, .label = ""};
    /* A relative directory is as portable as the checkout that it is in, and lets a finding in CI
     * point at the file. */
    if (directory && *directory != '/')
        config->label = path_tidy(host->arena, directory);
    if (!directory && places_locate(host->environment, BLOB_NATIVE_TARGET, BLOB_ROOT_CONFIG, usual))
        config->directory = path_join(host->arena, usual, "bulle");
    const char *file = path_join(host->arena, config->label, "config.toml");
    config->top = layer_new(host->arena, LAYER_CONFIG, "config", file);
    config->defaults = layer_new(host->arena, LAYER_DEFAULTS, "defaults", file);
    config->variables = layer_new(host->arena, LAYER_CONFIG, "vars", file);
}

bool config_load(struct host *host, const char *directory, struct config *config)
{
    config_locate(host, directory, config);
    if (directory && host_follow(host, directory).kind != HOST_DIRECTORY)
        return report_error(
            host->report, NOWHERE,
            "--config %s: not a directory; name the one that holds config.toml and profiles/",
            directory);
    if (!config->directory)
        return true;
    const struct source *source;
    int found =
        config_read_file(host, path_join(host->arena, config->directory, "config.toml"), &source);
    config->found = found > 0;
    return found == 0 || (found > 0 && read_config(host, toml_parse(host->report, source), config));
}
