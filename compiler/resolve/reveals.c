/* Files that stay visible inside a hidden directory. Unlike a hole, this gives something back, so
 * the launch follows no link to one: the links to its directory are followed here, if they can be
 * trusted, and are revealed as well. */
#include "compiler/resolve/resolver.h"
#include "compiler/resolve/tools.h"

static bool hides_something(const struct resolver *resolver)
{
    LIST_EACH (hole, &resolver->result->holes)
        if (hole->kind == BLOB_HIDE)
            return true;
    return false;
}

/* Takes the last part, and all from the first wildcard on, off the place and returns it. */
static const char *split(struct arena *arena, struct place *place, bool is_glob)
{
    const char *path = place->path, *rest = path + (is_glob ? strcspn(path, "*") : strlen(path));
    while (rest > path && rest[-1] != '/')
        rest--;
    place->path = text_copy(arena, path, (size_t)(rest - path) - (rest > path));
    return rest;
}

static bool may_be_hidden(struct resolver *resolver, const char *real)
{
    LIST_EACH (hole, &resolver->result->holes) {
        struct place place = hole->place;
        if (hole->kind != BLOB_HIDE || !resolver->roots->real[place.root])
            continue;
        if (hole->flags & BLOB_HOLE_GLOB)
            split(resolver->arena, &place, true);
        if (path_within(roots_walk(resolver->host, resolver->roots, place).real, real))
            return true;
    }
    return false;
}

static bool is_trusted(struct resolver *resolver, const char *witness)
{
    return !coverage_at(&resolver->writable, witness) ||
           resolution_protects(resolver->host, resolver->result, witness) ||
           tampering_link_is_pinned(resolver, witness);
}

static void add(struct resolver *resolver, struct hole reveal)
{
    LIST_PUSH(resolver->arena, &resolver->result->reveals, reveal);
}

static void add_if_hidden(struct resolver *resolver, const char *real, const struct setting *origin)
{
    if (may_be_hidden(resolver, real))
        add(resolver,
            (struct hole){roots_place(resolver->roots, real, BLOB_ROOT_HOME), .origin = origin});
}

static void add_ssh_file(struct resolver *resolver, const struct ssh_file *file,
                         const struct setting *origin)
{
    LIST_EACH (witness, &file->witnesses)
        if (!is_trusted(resolver, *witness))
            return;
    LIST_EACH (link, &file->walk.links)
        add_if_hidden(resolver, *link, origin);
    if (file->walk.kind != HOST_DIRECTORY)
        add_if_hidden(resolver, file->walk.real, origin);
}

static bool find_by_resolver(struct resolver *resolver, const char *name,
                             const struct setting *origin)
{
    const struct tool_query *query = tools_find(resolver->report, name, origin->where);
    if (!query || query->method != BY_SSH_SETTINGS)
        return query && report_error(resolver->report, origin->where,
                                     "reveal \"%s\": only the ssh resolvers name files", name);
    if (resolver->policy->portable) {
        add(resolver, (struct hole){{.path = name}, BLOB_REVEAL_RESOLVER, .origin = origin});
        resolver->result->needs_link = true;
        return true;
    }
    ssh_file_list files = ssh_files_of(resolver, name);
    LIST_EACH (file, &files)
        if (!file->problem)
            add_ssh_file(resolver, file, origin);
    return true;
}

static void find_by_path(struct resolver *resolver, struct hole reveal)
{
    struct place directory = reveal.place;
    const char *rest = split(resolver->arena, &directory, reveal.flags & BLOB_HOLE_GLOB);
    struct host_walk walk = resolver->roots->real[directory.root] && !resolver->policy->portable
                                ? roots_walk(resolver->host, resolver->roots, directory)
                                : (struct host_walk){0};
    /* A star in a link's target would become a wildcard. */
    bool follows = walk.links.count && !(reveal.flags & BLOB_HOLE_GLOB && strchr(walk.real, '*'));
    LIST_EACH (link, &walk.links)
        follows &= is_trusted(resolver, *link);
    if (follows) {
        LIST_EACH (link, &walk.links)
            add_if_hidden(resolver, *link, reveal.origin);
        reveal.place = roots_place(resolver->roots, path_join(resolver->arena, walk.real, rest),
                                   directory.root);
    }
    add(resolver, reveal);
}

static bool find_entry(struct resolver *resolver, const struct setting *setting)
{
    struct entry_syntax syntax;
    struct plain_entry entry;
    if (resolver->policy->target == BLOB_MACOS)
        return report_error(resolver->report, setting->where,
                            "reveal cannot be enforced on macOS; put it under [linux]");
    if (!entry_parse(resolver->report, setting->value, setting->where, &syntax))
        return false;
    if (syntax.resolver)
        return find_by_resolver(resolver, setting->value + syntax.optional, setting);
    if (!entries_expand_plain(resolver, setting, setting->value, &entry))
        return false;
    if (entry.place.path)
        find_by_path(resolver,
                     (struct hole){entries_redirect(resolver, setting, entry.place),
                                   BLOB_REVEAL_PATH, entry.is_glob ? BLOB_HOLE_GLOB : 0, setting});
    return true;
}

static bool find_stored(struct resolver *resolver, const struct stored_path *stored)
{
    if (stored->kind == BLOB_REVEAL_RESOLVER)
        return find_by_resolver(resolver, stored->place.path, stored->origin);
    find_by_path(resolver,
                 (struct hole){stored->place, stored->kind, stored->flags, stored->origin});
    return true;
}

bool reveals_find(struct resolver *resolver)
{
    const struct policy *policy = resolver->policy;
    bool valid = true;
    if (!hides_something(resolver))
        return true;
    LIST_EACH (setting, &policy->reveals)
        valid &= find_entry(resolver, *setting);
    if (policy->stored)
        LIST_EACH (stored, &policy->stored->reveals)
            valid &= find_stored(resolver, stored);
    return valid;
}
