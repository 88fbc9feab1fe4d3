/* Lays out a private view: each step gets its path, and each bind the grant that it shows. */
#include "compiler/resolve/resolver.h"

static const struct resolved_path *grant_of(const struct resolver *resolver,
                                            const struct setting *setting)
{
    LIST_EACH (resolved, &resolver->result->paths)
        if (resolved->origin == setting && resolved_path_is_stored(resolved))
            return resolved;
    return NULL;
}

static bool add_step(struct resolver *resolver, const struct view_step *step)
{
    const struct setting origin = {
        .name = "destination", .where = step->where, .layer = step->layer};
    struct plain_entry entry = {{BLOB_ROOT_SYSTEM, step->path}, false, false};
    if (step->kind != BLOB_VIEW_TEXT &&
        !entries_expand_plain(resolver, &origin, step->path, &entry))
        return false;
    struct mount mount = {step->kind, entry.place, entry.optional ? BLOB_SKIP_MISSING : 0, NULL};
    if (step->kind == BLOB_VIEW_BIND &&
        !(mount.source = grant_of(resolver, &step->layer->settings.items[step->setting])))
        return true;
    if (!entry.place.path ||
        (step->kind != BLOB_VIEW_START && !entry.place.root && !*entry.place.path))
        return report_error(resolver->report, step->where, "\"%s\" cannot be a place in the view",
                            step->path);
    LIST_PUSH(resolver->arena, &resolver->result->mounts, mount);
    return true;
}

static bool is_placed(const struct resolver *resolver, const struct resolved_path *resolved)
{
    LIST_EACH (mount, &resolver->result->mounts)
        if (mount->source == resolved)
            return true;
    return false;
}

/* It goes after whatever would cover it, and before the rest, which may be cut into it. */
static void show_in_place(struct resolver *resolver, const struct resolved_path *resolved)
{
    struct resolution *result = resolver->result;
    size_t at = 0;
    for (size_t i = 0; i < result->mounts.count; i++) {
        const struct mount *mount = &result->mounts.items[i];
        const char *root = resolver->roots->real[mount->place.root];
        bool covers =
            mount->kind == BLOB_VIEW_BIND && root &&
            (!resolved->real ||
             path_within(path_join(resolver->arena, root, mount->place.path), resolved->real));
        at = covers || mount->kind == BLOB_VIEW_MEMORY ? i + 1 : at;
    }
    LIST_PUSH(resolver->arena, &result->mounts, (struct mount){0});
    memmove(result->mounts.items + at + 1, result->mounts.items + at,
            (result->mounts.count - at - 1) * sizeof(struct mount));
    result->mounts.items[at] = (struct mount){BLOB_VIEW_BIND, resolved->place, 0, resolved};
}

static const char *location_of(const struct resolver *resolver, const struct mount *mount)
{
    return mount->kind == BLOB_VIEW_BIND
               ? roots_locate(resolver->arena, resolver->roots, mount->place)
               : NULL;
}

static void warn_if_covered(const struct resolver *resolver, const struct mount *mount)
{
    const struct resolution *result = resolver->result;
    const char *path = location_of(resolver, mount);
    if (!path || mount->source->flags & BLOB_WRITE || !mount->source->origin ||
        !mount->source->origin->where.source)
        return;
    for (const struct mount *later = mount + 1; later < result->mounts.items + result->mounts.count;
         later++) {
        const char *cover = location_of(resolver, later);
        if (cover && later->source->flags & BLOB_WRITE && path_within(cover, path)) {
            report_warning(resolver->report, mount->source->origin->where,
                           "%s stays writable, because %s is bound over it; put this line later, "
                           "or use --protect",
                           path, cover);
            return;
        }
    }
}

static bool add_search_directories(struct resolver *resolver, const struct layer *layer)
{
    LIST_EACH (setting, &layer->settings) {
        struct plain_entry entry;
        if (setting->key != SETTING_PATH_PREPEND && setting->key != SETTING_PATH_APPEND)
            continue;
        if (!entries_expand_plain(resolver, setting, setting->value, &entry))
            return false;
        LIST_PUSH(resolver->arena,
                  setting->key == SETTING_PATH_APPEND ? &resolver->result->search_directories
                                                      : &resolver->result->leading_directories,
                  entry.place);
    }
    return true;
}

bool layout_view(struct resolver *resolver)
{
    const struct policy *policy = resolver->policy;
    LIST_EACH (step, &policy->view)
        if (!add_step(resolver, step))
            return false;
    /* The workspace, and any grant from a flag, appear where they are on the host. */
    LIST_EACH (resolved, &resolver->result->paths)
        if (resolved_path_is_stored(resolved) && resolved->cause != CAUSE_DEVICE &&
            !is_placed(resolver, resolved) &&
            !(resolved->origin && resolved->origin->layer->kind == LAYER_BUILT_IN) &&
            (resolved->cause != CAUSE_WORKSPACE || !resolved->origin))
            show_in_place(resolver, resolved);
    LIST_EACH (mount, &resolver->result->mounts)
        warn_if_covered(resolver, mount);
    return add_search_directories(resolver, policy->view.items->layer);
}
