/* Warnings about hidden directories that do less, or more, than the user would expect. */
#include "compiler/resolve/credentials.h"
#include "compiler/resolve/resolver.h"
#include "stub/blob/places.h"
#include "stub/system/holes/hole_walk.h"

#include <sys/stat.h>

/* The real paths of what is hidden by name, and exists. */
static text_list hidden_paths(struct resolver *resolver)
{
    text_list hidden = {0};
    LIST_EACH (hole, &resolver->result->holes) {
        if (hole->kind != BLOB_HIDE || hole->flags & (BLOB_HOLE_GLOB | BLOB_HOLE_DEEP) ||
            !resolver->roots->real[hole->place.root])
            continue;
        struct host_walk walk = roots_walk(resolver->host, resolver->roots, hole->place);
        if (host_exists(walk.kind))
            LIST_PUSH(resolver->arena, &hidden, walk.real);
    }
    return hidden;
}

/* The one that is or holds the path, or NULL. */
static const char *hidden_at(const text_list *hidden, const char *real)
{
    LIST_EACH (path, hidden)
        if (path_within(*path, real))
            return *path;
    return NULL;
}

struct wanted_path {
    const char *real;
    bool is_found;
};

static void note_if_wanted(const struct hole_stop *stop, void *context)
{
    struct wanted_path *wanted = context;
    wanted->is_found |= stop->event == HOLE_FOUND && text_equal(stop->path, wanted->real);
}

bool advice_wildcard_finds(struct resolver *resolver, unsigned kind, const char *real)
{
    const char *name = path_name(real);
    struct wanted_path wanted = {.real = real};
    struct hole_search search = {.trees.arena = resolver->arena};
    LIST_PUSH(resolver->arena, &search.trees.names, name);
    search.trees.first_bytes[(uint8_t)*name] = true;
    LIST_EACH (hole, &resolver->result->holes) {
        const char *root = resolver->roots->real[hole->place.root], *pattern = hole->place.path;
        /* Comparing the names first spares most paths a search of the tree. */
        if (hole->kind == kind && hole->flags & BLOB_HOLE_GLOB && root &&
            !(hole->flags & BLOB_HOLE_REPOSITORY) && places_match(path_name(pattern), name))
            hole_walk(&(struct hole_visitor){note_if_wanted, &wanted, .search = &search},
                      &(struct blob_record){.kind = kind, .flags = hole->flags, .data = pattern},
                      root);
    }
    return wanted.is_found;
}

/* Its mode tells a key from the settings that lie beside it. */
static bool is_private_file(const char *real)
{
    struct stat status;
    return stat(real, &status) == 0 && S_ISREG(status.st_mode) &&
           !(status.st_mode & (S_IRGRP | S_IROTH));
}

/* As the ssh profile grants ssh's settings, and never a private key. */
static bool is_named_by_built_in_profile(const struct resolver *resolver, const char *real)
{
    LIST_EACH (resolved, &resolver->result->paths)
        if (resolved->origin && resolved->origin->layer->kind == LAYER_BUILT_IN &&
            resolved_path_is_stored(resolved) && resolved->real && text_equal(resolved->real, real))
            return true;
    return false;
}

/* A tool such as stow links each file of ~/.ssh to a place of its own. */
static void warn_of_linked_keys(struct resolver *resolver, const text_list *hidden,
                                const char *directory)
{
    struct host *host = resolver->host;
    /* The blob does not depend on the directory, so it is not counted among the inputs. */
    size_t input_count = host->inputs.count;
    text_list names = host_list(host, directory);
    host->inputs.count = input_count;
    LIST_EACH (name, &names) {
        struct host_walk walk = host_walk(host, directory, *name);
        if (!walk.links.count || hidden_at(hidden, walk.real) || !is_private_file(walk.real) ||
            !resolution_reaches(resolver->result, walk.real, BLOB_READ) ||
            is_named_by_built_in_profile(resolver, walk.real))
            continue;
        report_warning(resolver->report, NOWHERE,
                       "%s is hidden, but its symlink %s leads to %s, which can be read", directory,
                       *name, walk.real);
        report_hint(resolver->report, "add --hide %s",
                    text_shell_quote(resolver->arena, walk.real));
    }
}

/* The launch skips such a bind, or refuses it if it is required. */
static void warn_of_hidden_bind(struct resolver *resolver, const text_list *hidden,
                                const struct resolved_path *source)
{
    if (!source || !(source->flags & BLOB_SKIP_MISSING) || !host_exists(source->kind) ||
        !source->origin || source->origin->layer != resolver->policy->view.items->layer)
        return;
    const char *directory = hidden_at(hidden, path_parent(resolver->arena, source->real));
    if (directory)
        report_warning(resolver->report, source->origin->where,
                       "%s is not bound, since %s is hidden; drop one of the two", source->named,
                       directory);
}

static bool reveals_inside(struct resolver *resolver, const char *directory)
{
    LIST_EACH (reveal, &resolver->result->reveals)
        if (resolver->roots->real[reveal->place.root] &&
            path_within(directory, roots_locate(resolver->arena, resolver->roots, reveal->place)))
            return true;
    return false;
}

/* A hole wins over a grant at or inside it, and the command only sees that the path is missing
 * or denied. A revealed file needs its grant. */
static void warn_of_hidden_grant(struct resolver *resolver, const text_list *hidden,
                                 const struct resolved_path *resolved, struct table *warned)
{
    bool is_workspace = resolved->cause == CAUSE_WORKSPACE && !resolved->origin &&
                        (!resolver->use->is_stored || resolver->result->stored_workspace.path),
         is_named = resolved->cause == CAUSE_ENTRY &&
                    resolved->origin->layer->kind == LAYER_FLAGS &&
                    !strchr(resolved->origin->value, '*');
    if (!(is_workspace || is_named) || resolved->outcome != OUTCOME_GRANTED)
        return;
    const char *hole = hidden_at(hidden, resolved->real);
    if (!hole && is_named && advice_wildcard_finds(resolver, BLOB_HIDE, resolved->real))
        hole = resolved->real;
    if (hole && (is_workspace || !reveals_inside(resolver, resolved->real)) &&
        table_add(resolver->arena, warned, resolved->real))
        report_warning(resolver->report, NOWHERE, "%s%s is out of reach, since %s is hidden",
                       is_workspace ? "the workspace " : "", resolved->real,
                       text_equal(hole, resolved->real) ? "it" : hole);
}

void advice_on_hidden(struct resolver *resolver)
{
    if (resolver->policy->portable || !resolver->result->holes.count)
        return;
    text_list hidden = hidden_paths(resolver);
    LIST_EACH (mount, &resolver->result->mounts)
        warn_of_hidden_bind(resolver, &hidden, mount->source);
    struct table warned = {0};
    if (!resolver->policy->view.count)
        LIST_EACH (resolved, &resolver->result->paths)
            warn_of_hidden_grant(resolver, &hidden, resolved, &warned);
    for (size_t i = 0; hidden.count && i < credential_place_count; i++) {
        if (!resolver->roots->real[credential_places[i].root])
            continue;
        struct host_walk walk = roots_walk(resolver->host, resolver->roots, credential_places[i]);
        if (walk.kind == HOST_DIRECTORY && hidden_at(&hidden, walk.real))
            warn_of_linked_keys(resolver, &hidden, walk.real);
    }
}
