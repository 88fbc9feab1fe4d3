/* Lays out a private view: each step gets its path, and each bind the grant that it shows. */
#include "compiler/resolve/resolver.h"
#include "stub/system/status.h"

/* While the view is laid out its mounts are a linked list, so that one can go in anywhere. */
struct node {
    struct mount mount;
    struct node *next;
    /* Orders the mounts that cover one path: the number of the step that this one is or follows,
     * and then, for a grant that is shown in place, the length of its path. */
    size_t step, depth;
};

struct layout {
    struct resolver *resolver;
    struct node head, *tail;
    struct node *last_memory, *last_cover; /* the second is that or a later bind */
    struct table binds;                    /* a real path, to the last node that binds there */
    struct table grants;                   /* a setting's address, to the path that it led to */
    bool *is_placed;                       /* for each resolved path */
};

static void index_grants(struct layout *layout)
{
    struct resolver *resolver = layout->resolver;
    LIST_EACH (resolved, &resolver->result->paths) {
        void **slot = table_enter(resolver->arena, &layout->grants, (const char *)&resolved->origin,
                                  sizeof(void *));
        if (!*slot)
            *slot = resolved;
    }
}

static const struct resolved_path *source_of(const struct layout *layout,
                                             const struct setting *setting)
{
    return table_find(&layout->grants, (const char *)&setting, sizeof(void *));
}

/* `is_step` is false for a grant that is shown in place. */
static struct node *insert_after(struct layout *layout, struct node *before, struct mount mount,
                                 bool is_step)
{
    struct resolver *resolver = layout->resolver;
    struct node *node = ARENA_NEW(resolver->arena, struct node);
    const char *root =
        mount.kind == BLOB_VIEW_BIND ? resolver->roots->real[mount.place.root] : NULL;
    const char *path = root ? path_join(resolver->arena, root, mount.place.path) : NULL;
    *node = (struct node){mount, before->next, before->step + is_step,
                          path && !is_step ? strlen(path) : 0};
    before->next = node;
    if (path)
        *table_enter(resolver->arena, &layout->binds, path, strlen(path)) = node;
    if (mount.kind == BLOB_VIEW_MEMORY)
        layout->last_memory = node;
    if (mount.kind == BLOB_VIEW_MEMORY || (path && (is_step || before == layout->last_cover)))
        layout->last_cover = node;
    if (mount.source)
        layout->is_placed[mount.source - resolver->result->paths.items] = true;
    return node;
}

/* Even a source that is granted anyway is not bound through a planted link, since a second name for
 * it would get round a read-only bind. The destination then stays as it was, perhaps writable. */
static bool skip_bind(struct resolver *resolver, const struct view_step *step,
                      const struct resolved_path *source)
{
    if (!source || !host_exists(source->kind) ||
        (source->outcome != OUTCOME_COVERED && source->outcome != OUTCOME_UNTRUSTED))
        return true;
    bool is_strict = resolver->policy->request->strict;
    const char *why = text_format(resolver->arena,
                                  "%s is not bound: a symlink in %s leads it to %s, and %s can "
                                  "write there",
                                  source->named, source->remark, source->real, source->chooser);
    if (is_strict)
        report_failure(resolver->report, STATUS_POLICY, step->where, "%s", why);
    else
        report_warning(resolver->report, step->where, "%s", why);
    report_hint(resolver->report, "if no sandboxed command made the link, bind the real path%s",
                source->flags & BLOB_WRITE ? "" : "; to keep a path read-only, use --protect");
    return !is_strict;
}

static bool add_step(struct layout *layout, const struct view_step *step)
{
    struct resolver *resolver = layout->resolver;
    const struct setting origin = {
        .name = "destination", .where = step->where, .layer = step->layer};
    struct plain_entry entry = {.place = {BLOB_ROOT_SYSTEM, step->path}};
    if (step->kind != BLOB_VIEW_TEXT &&
        !entries_expand_plain(resolver, &origin, step->path, &entry))
        return false;
    struct mount mount = {step->kind, entry.place, entry.optional ? BLOB_SKIP_MISSING : 0, NULL};
    if (step->kind == BLOB_VIEW_BIND) {
        mount.source = source_of(layout, &step->layer->settings.items[step->setting]);
        if (!mount.source || !resolved_path_is_stored(mount.source))
            return skip_bind(resolver, step, mount.source);
    }
    if (!entry.place.path ||
        (step->kind != BLOB_VIEW_START && !entry.place.root && !*entry.place.path))
        return report_error(resolver->report, step->where, "\"%s\" cannot be a place in the view",
                            step->path);
    layout->tail = insert_after(layout, layout->tail, mount, true);
    return true;
}

/* Steps through the lengths of "/", "/a" and "/a/b" for the path "/a/b", from 0 and back to 0. */
static size_t next_ancestor(const char *path, size_t size)
{
    return !size ? 1 : path[size] ? size + 1 + strcspn(path + size + 1, "/") : 0;
}

/* It goes after whatever would cover it, and before the rest, which may be cut into it. */
static void show_in_place(struct layout *layout, const struct resolved_path *resolved)
{
    struct node *last = resolved->real ? layout->last_memory : layout->last_cover;
    for (size_t size = 0; resolved->real && (size = next_ancestor(resolved->real, size));) {
        struct node *cover = table_find(&layout->binds, resolved->real, size);
        if (cover &&
            (cover->step != last->step ? cover->step > last->step : cover->depth > last->depth))
            last = cover;
    }
    insert_after(layout, last, (struct mount){BLOB_VIEW_BIND, resolved->place, 0, resolved}, false);
}

static const char *location_of(const struct resolver *resolver, const struct mount *mount)
{
    return mount->kind == BLOB_VIEW_BIND
               ? roots_locate(resolver->arena, resolver->roots, mount->place)
               : NULL;
}

/* Where a launch puts it: a root keeps its name in the view, even if that is a link on the host. */
static const char *place_in_view(const struct resolver *resolver, const struct mount *mount)
{
    const char *root = resolver->roots->named[mount->place.root];
    return root ? path_join(resolver->arena, root, mount->place.path) : NULL;
}

static bool view_has_link(const struct resolver *resolver, const char *link)
{
    LIST_EACH (mount, &resolver->result->mounts) {
        const char *place = place_in_view(resolver, mount);
        if (place && (mount->kind == BLOB_VIEW_LINK
                          ? text_equal(place, link)
                          : mount->kind == BLOB_VIEW_BIND &&
                                path_within(place, path_parent(resolver->arena, link))))
            return true;
    }
    return false;
}

/* Whether the last bind to cover this place of the view is writable. */
static bool is_writable_in_view(const struct resolver *resolver, const char *path)
{
    bool is_writable = false;
    LIST_EACH (mount, &resolver->result->mounts) {
        const char *place = mount->source ? place_in_view(resolver, mount) : NULL;
        if (place && path_within(place, path))
            is_writable = mount->source->flags & BLOB_WRITE;
    }
    return is_writable;
}

/* A folder is shown at its real path. A line that binds part of it onto itself by way of a link,
 * such as a linked home, lands somewhere else and leaves that part as it was. */
static void warn_if_bound_beside(const struct resolver *resolver, const struct mount *mount)
{
    const char *place = place_in_view(resolver, mount), *real = mount->source->real;
    if (!place || !real || text_equal(place, real))
        return;
    struct host_walk walk = host_follow(resolver->host, place);
    if (walk.links.count && text_equal(walk.real, real) &&
        !view_has_link(resolver, walk.links.items[0]) && is_writable_in_view(resolver, real))
        report_warning(resolver->report, mount->source->origin->where,
                       "%s stays writable, because the bubble lacks the symlink %s; write the real "
                       "path, or use --protect",
                       real, walk.links.items[0]);
}

/* `writable` maps a path to the last mount that binds something writable there. */
static void warn_if_covered(const struct resolver *resolver, const struct table *writable,
                            const struct mount *mount)
{
    const char *path = location_of(resolver, mount);
    if (!path || mount->source->flags & BLOB_WRITE || !mount->source->origin ||
        !mount->source->origin->where.source)
        return;
    for (size_t size = 0; (size = next_ancestor(path, size));) {
        const struct mount *cover = table_find(writable, path, size);
        if (cover && cover > mount) {
            report_warning(resolver->report, mount->source->origin->where,
                           "%s stays writable, because %s is bound over it; put this line later, "
                           "or use --protect",
                           path, location_of(resolver, cover));
            return;
        }
    }
    warn_if_bound_beside(resolver, mount);
}

static void warn_of_covered_binds(const struct resolver *resolver)
{
    struct table writable = {0};
    LIST_EACH (mount, &resolver->result->mounts) {
        const char *path = location_of(resolver, mount);
        if (path && mount->source->flags & BLOB_WRITE)
            *table_enter(resolver->arena, &writable, path, strlen(path)) = mount;
    }
    LIST_EACH (mount, &resolver->result->mounts)
        warn_if_covered(resolver, &writable, mount);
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
    struct resolution *result = resolver->result;
    struct layout layout = {
        resolver, .is_placed = arena_allocate(resolver->arena, result->paths.count, sizeof(bool))};
    layout.tail = layout.last_memory = layout.last_cover = &layout.head;
    index_grants(&layout);
    LIST_EACH (step, &policy->view)
        if (!add_step(&layout, step))
            return false;
    /* The workspace, and any grant from a flag, appear where they are on the host. */
    LIST_EACH (resolved, &resolver->result->paths)
        if (resolved_path_is_stored(resolved) && resolved->cause != CAUSE_DEVICE &&
            !layout.is_placed[resolved - result->paths.items] &&
            !(resolved->origin && resolved->origin->layer->kind == LAYER_BUILT_IN) &&
            (resolved->cause != CAUSE_WORKSPACE || !resolved->origin))
            show_in_place(&layout, resolved);
    for (const struct node *node = layout.head.next; node; node = node->next)
        LIST_PUSH(resolver->arena, &result->mounts, node->mount);
    warn_of_covered_binds(resolver);
    return add_search_directories(resolver, policy->view.items->layer);
}
