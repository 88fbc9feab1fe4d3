/* What a private view needs to know beyond the rules, from which the launch makes the rest. */
#include "compiler/resolve/resolver.h"

static const struct place shared_memory = {BLOB_ROOT_SYSTEM, "dev/shm"};

void private_find_grants(struct resolver *resolver)
{
    /* Much of /usr/bin leads through these links, and Landlock alone needs no grant for that. */
    struct resolved_path wanted = {{BLOB_ROOT_SYSTEM, "etc/alternatives"},
                                   .cause = CAUSE_PRIVATE_VIEW,
                                   .flags = BLOB_READ | BLOB_SKIP_MISSING | BLOB_SKIP_LINK};
    if (resolver->policy->private_view.level)
        resolver_add(resolver, resolver_look_up(resolver, wanted));
}

static void add(struct resolver *resolver, enum blob_private kind, struct place place,
                const struct setting *origin)
{
    LIST_PUSH(resolver->arena, &resolver->result->private_paths,
              (struct hole){place, kind, 0, origin});
}

static bool is_built_in(const struct resolved_path *resolved)
{
    return !resolved->origin || resolved->origin->layer->kind == LAYER_BUILT_IN;
}

static bool is_in_force(const struct resolved_path *resolved)
{
    return resolved_path_is_stored(resolved) || resolved->outcome == OUTCOME_COVERED;
}

/* Only a stored path counts, since a command may have chosen where a covered one leads. */
static bool is_at(const struct resolved_path *resolved, struct place place)
{
    return resolved_path_is_stored(resolved) && resolved->place.root == place.root &&
           text_equal(resolved->place.path, place.path);
}

/* One inside a granted directory comes with that. */
static void add_links(struct resolver *resolver, const struct resolved_path *resolved)
{
    LIST_EACH (link, &resolved->links)
        if (!coverage_at(&resolver->result->granted, path_parent(resolver->arena, *link)))
            add(resolver, BLOB_PRIVATE_LINK, roots_place(resolver->roots, *link, BLOB_ROOT_HOME),
                NULL);
}

static bool is_added_directory(const struct resolved_path *resolved)
{
    bool is_directory = resolved->kind == HOST_DIRECTORY ||
                        resolved->flags & BLOB_CREATE_DIRECTORY ||
                        resolved->outcome == OUTCOME_UNCHECKED;
    return resolved_path_is_stored(resolved) && resolved->flags & BLOB_WRITE && is_directory &&
           !is_built_in(resolved) && resolved->place.root != BLOB_ROOT_WORKSPACE &&
           resolved->place.root != BLOB_ROOT_TEMP &&
           !is_at(resolved, (struct place){BLOB_ROOT_SYSTEM, ""});
}

/* An agent may be installed below its own settings, and that copy later runs outside. */
static bool is_program_in_own_write_grant(const struct resolver *resolver,
                                          const struct resolved_path *resolved)
{
    if (resolved->cause != CAUSE_ENTRY || !is_built_in(resolved) ||
        (resolved->flags & BLOB_RIGHTS) != (BLOB_READ | BLOB_EXECUTE) || !resolved->real ||
        !(host_exists(resolved->kind) || resolved->outcome == OUTCOME_CREATED) ||
        !coverage_at(&resolver->writable, resolved->real))
        return false;
    LIST_EACH (other, &resolver->result->paths)
        if (other->flags & BLOB_WRITE && other->real && other->origin &&
            text_equal(other->origin->layer->name, resolved->origin->layer->name) &&
            path_within(other->real, resolved->real) && !text_equal(other->real, resolved->real))
            return true;
    return false;
}

/* A view mounts each path that a launch gives, and so has no need of the rest of its bound. */
static bool is_granted_whole(const struct resolver *resolver, const struct resolved_path *resolved)
{
    return resolved_path_is_stored(resolved) &&
           !(resolved->parameter && resolver->policy->private_view.level);
}

/* Built-in profiles grant it only so that semaphores work, which a fresh one serves as well. */
static bool wants_own_shared_memory(const struct resolver *resolver, bool *is_granted)
{
    *is_granted = false;
    LIST_EACH (resolved, &resolver->result->paths) {
        if (!is_granted_whole(resolver, resolved) || !(resolved->flags & BLOB_WRITE) ||
            resolved->place.root || !path_within(resolved->place.path, shared_memory.path))
            continue;
        if (!is_built_in(resolved) || !is_at(resolved, shared_memory))
            return false;
        *is_granted = true;
    }
    return true;
}

static bool names_shared_memory(const struct resolver *resolver)
{
    LIST_EACH (resolved, &resolver->result->paths)
        if (is_granted_whole(resolver, resolved) && !is_built_in(resolved) &&
            is_at(resolved, shared_memory))
            return true;
    return false;
}

static bool keeps_shared_memory_fresh(const struct resolver *resolver)
{
    LIST_EACH (entry, &resolver->result->private_paths)
        if (entry->kind == BLOB_PRIVATE_STAYS_FRESH)
            return true;
    return false;
}

unsigned private_rights_at(const struct resolver *resolver, const char *real)
{
    if (!keeps_shared_memory_fresh(resolver) || !path_within("/dev/shm", real))
        return coverage_at(&resolver->result->granted, real);
    unsigned rights = 0;
    LIST_EACH (resolved, &resolver->result->paths)
        if (resolved_path_is_stored(resolved) && resolved->real && !resolved->parameter &&
            path_within(resolved->real, real) && !path_within(resolved->real, "/dev/shm"))
            rights |= resolved->flags & BLOB_RIGHTS;
    return rights;
}

/* A grant that the view leaves out covers nothing. */
static void distrust_uncovered(struct resolver *resolver)
{
    LIST_EACH (resolved, &resolver->result->paths)
        if (resolved->outcome == OUTCOME_COVERED &&
            resolved->flags & BLOB_RIGHTS & ~private_rights_at(resolver, resolved->real))
            resolved->outcome = OUTCOME_UNTRUSTED;
}

void private_find_paths(struct resolver *resolver)
{
    const struct policy *policy = resolver->policy;
    struct resolution *result = resolver->result;
    bool is_granted, wants_own = wants_own_shared_memory(resolver, &is_granted) &&
                                 !names_shared_memory(resolver);
    /* The mode has a mount namespace for its holes anyway. */
    result->has_own_shared_memory = policy->mode == MODE_WORKSPACE_WRITE &&
                                    !policy->private_view.level && wants_own && !is_granted &&
                                    result->holes.count;
    if (!policy->private_view.level || result->needs_link)
        return;
    if (wants_own)
        add(resolver, BLOB_PRIVATE_STAYS_FRESH, shared_memory, NULL);
    distrust_uncovered(resolver);
    LIST_EACH (resolved, &result->paths) {
        if (!is_in_force(resolved))
            continue;
        add_links(resolver, resolved);
        if (policy->private_view.level == PRIVATE_PREFERRED && is_added_directory(resolved))
            add(resolver, BLOB_PRIVATE_SHARES_MOUNT, resolved->place, resolved->origin);
        if (is_program_in_own_write_grant(resolver, resolved))
            add(resolver, BLOB_PRIVATE_PROTECT,
                roots_place(resolver->roots, resolved->named, BLOB_ROOT_HOME), resolved->origin);
    }
}
