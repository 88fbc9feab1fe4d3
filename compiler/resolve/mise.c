/* A mise shim reads the user's settings to choose a version. People also keep tokens there, as
 * variables to set. So a file is granted only if the shims are in use and it sets nothing else. */
#include "compiler/resolve/macos_places.h"
#include "compiler/resolve/tools.h"
#include "grammar/toml/toml.h"

enum { LARGEST_SETTINGS = 1 << 20 };

static bool shims_are_on_path(struct host *host, const struct roots *roots)
{
    const char *data = host_variable(host, "MISE_DATA_DIR"), *path = host_variable(host, "PATH");
    if (!path || (!data && !roots->named[BLOB_ROOT_DATA]))
        return false;
    struct place usual =
        macos_xdg_place(host->arena, roots, (struct place){BLOB_ROOT_DATA, "mise"});
    data = data ? data : path_join(host->arena, roots->named[usual.root], usual.path);
    const char *shims = path_tidy(host->arena, path_join(host->arena, data, "shims"));
    text_list directories = text_split(host->arena, path, ':');
    LIST_EACH (directory, &directories)
        if (text_equal(path_tidy(host->arena, *directory), shims))
            return true;
    return false;
}

/* Why the file is not to be granted, or NULL. */
static const char *objection(struct host *host, const char *real)
{
    struct report silent = report_start(host->arena, "");
    struct source source;
    int error = host_read(host, real, LARGEST_SETTINGS, &source);
    const struct toml_node *top = error ? NULL : toml_parse(&silent, &source);
    if (!top)
        return error ? "it cannot be read" : "it is not valid TOML";
    TOML_EACH (table, top)
        if (!text_is_among(table->key->text, TEXTS("alias", "min_version", "plugins", "settings",
                                                   "tool_alias", "tools")))
            return text_format(host->arena, "its \"%s\" may hold a secret", table->key->text);
    return NULL;
}

static void consider(struct host *host, const struct roots *roots, struct place place,
                     struct tool_answer *answer)
{
    struct host_walk walk =
        roots->real[place.root] ? roots_walk(host, roots, place) : (struct host_walk){0};
    if (walk.kind == HOST_MISSING || answer->count == TOOL_MOST_PLACES)
        return;
    const char *why = objection(host, walk.real);
    if (!why)
        answer->places[answer->count++] =
            place.root ? place : (struct place){.path = place_name(host->arena, place)};
    else
        LIST_PUSH(host->arena, &answer->withheld, (struct tool_withheld){walk.real, why});
}

struct tool_answer mise_settings(struct host *host, const struct roots *roots)
{
    static const struct place files[] = {{BLOB_ROOT_CONFIG, "mise/config.toml"},
                                         {BLOB_ROOT_HOME, ".mise.toml"},
                                         {BLOB_ROOT_HOME, "mise.toml"},
                                         {BLOB_ROOT_SYSTEM, "etc/mise/config.toml"}};
    struct tool_answer answer = {0};
    if (!shims_are_on_path(host, roots))
        return (struct tool_answer){.problem = "mise's shims are not on PATH"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        consider(host, roots, macos_xdg_place(host->arena, roots, files[i]), &answer);
    return answer;
}
