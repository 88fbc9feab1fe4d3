/* Sorts the grants, joins those for one path, and drops those that another covers: each rule costs
 * time at every launch. */
#include "compiler/emit/emit.h"

enum { SKIPS = BLOB_SKIP_MISSING | BLOB_SKIP_LINK | BLOB_SKIP_QUIETLY };

static struct origin origin_of_path(const struct resolved_path *resolved)
{
    return origin_of(resolved->origin, cause_name(resolved->cause));
}

static int compare_places(const struct resolved_path *a, const struct resolved_path *b)
{
    if (a->parameter != b->parameter)
        return (int)a->parameter - (int)b->parameter;
    return a->place.root != b->place.root ? (int)a->place.root - (int)b->place.root
                                          : path_compare(a->place.path, b->place.path);
}

static int compare_paths(const void *left, const void *right)
{
    const struct resolved_path *a = *(const struct resolved_path *const *)left,
                               *b = *(const struct resolved_path *const *)right;
    int order = compare_places(a, b);
    if (!order)
        order = (int)(b->flags & BLOB_RIGHTS) - (int)(a->flags & BLOB_RIGHTS);
    if (order)
        return order;
    struct origin first = origin_of_path(a), second = origin_of_path(b);
    return origin_compare(&first, &second);
}

static unsigned joined_flags(const struct resolved_path *const *group, size_t count)
{
    unsigned flags = 0, skips = SKIPS;
    for (size_t i = 0; i < count; i++) {
        flags |= group[i]->flags & ~(unsigned)SKIPS;
        skips &= group[i]->flags;
    }
    if (flags & BLOB_CREATE_DIRECTORY)
        flags &= ~(unsigned)BLOB_CREATE_FILE;
    return flags | skips;
}

/* Linking goes by a rule's markers, so until then "?path" and "path" stay two rules. A Seatbelt
 * profile has no markers, and is read back by path. */
static bool can_join(const struct emitter *emitter, const struct resolved_path *a,
                     const struct resolved_path *b)
{
    return !compare_places(a, b) &&
           (!emitter->resolution->needs_link || emitter->policy->target == BLOB_MACOS ||
            !((a->flags ^ b->flags) & ~(unsigned)BLOB_RIGHTS));
}

static void emit_group(struct emitter *emitter, const struct resolved_path *const *group,
                       size_t count, unsigned flags)
{
    struct place place = group[0]->place;
    size_t index = writer_add(
        &emitter->writer, BLOB_RULES,
        (struct blob_record){0, place.root, flags, group[0]->parameter, .data = place.path});
    if (emitter->policy->view.count) {
        const char *name = place_name(emitter->arena, place);
        size_t *number = *table_enter(emitter->arena, &emitter->rule_numbers, name, strlen(name)) =
            ARENA_NEW(emitter->arena, size_t);
        *number = index;
    }
    for (unsigned credited = 0; count--; group++) {
        struct origin origin = origin_of_path(*group);
        origin.section = BLOB_RULES;
        origin.index = index;
        origin.rights = (*group)->flags & BLOB_RIGHTS & ~credited;
        credited |= origin.rights;
        if (origin.rights && emitter->policy->request->use.keeps_provenance)
            LIST_PUSH(emitter->arena, &emitter->origins, origin);
    }
}

/* The view leaves out the grant of such a directory, and one above it. Any root may lie inside. */
static bool may_be_inside_fresh_directory(const struct emitter *emitter, struct place place)
{
    LIST_EACH (entry, &emitter->resolution->private_paths)
        if (entry->kind == BLOB_PRIVATE_STAYS_FRESH &&
            (place.root || (path_within(entry->place.path, place.path) &&
                            !text_equal(entry->place.path, place.path))))
            return true;
    return false;
}

static bool launch_may_create_paths(const struct resolution *resolution)
{
    LIST_EACH (resolved, &resolution->paths)
        if (resolved->outcome == OUTCOME_CREATED)
            return true;
    return resolution->roots.kind[BLOB_ROOT_TEMP] != HOST_DIRECTORY;
}

/* A launch checks each other root when a rule first uses it, so those rules are always tried. */
static enum blob_sighting sighting_of(const struct resolved_path *resolved, unsigned flags,
                                      bool may_appear)
{
    if (resolved->place.root != BLOB_ROOT_SYSTEM && resolved->place.root != BLOB_ROOT_HOME)
        return BLOB_NOT_SEEN;
    if (resolved->kind == HOST_FILE || resolved->kind == HOST_SPECIAL)
        return BLOB_SEEN_NO_DIRECTORY;
    return resolved->is_not_found && flags & BLOB_SKIP_MISSING && !may_appear ? BLOB_SEEN_MISSING
                                                                              : BLOB_NOT_SEEN;
}

void emit_rules(struct emitter *emitter)
{
    LIST(const struct resolved_path *) stored = {0};
    LIST_EACH (resolved, &emitter->resolution->paths)
        if (resolved_path_is_stored(resolved))
            LIST_PUSH(emitter->arena, &stored, resolved);
    LIST_SORT(&stored, compare_paths);
    bool paths_may_appear = launch_may_create_paths(emitter->resolution);

    /* Where one root lies relative to another is only known at launch, except that / holds all. */
    struct coverage kept[BLOB_ROOT_COUNT] = {0};
    for (size_t first = 0, end; first < stored.count; first = end) {
        for (end = first + 1;
             end < stored.count && can_join(emitter, stored.items[first], stored.items[end]);)
            end++;
        struct place place = stored.items[first]->place;
        unsigned flags = joined_flags(stored.items + first, end - first);
        /* A bound neither covers another rule nor can be left out. */
        if (stored.items[first]->parameter) {
            emit_group(emitter, stored.items + first, end - first, flags);
            continue;
        }
        unsigned everywhere = coverage_at(&kept[BLOB_ROOT_SYSTEM], ""),
                 covered = coverage_at(&kept[place.root], place.path) | everywhere;
        covered = place_holds_terminals(place) && emitter->policy->target != BLOB_MACOS &&
                          !(everywhere & BLOB_WRITE) && everywhere
                      ? 0
                      : covered;
        if (may_be_inside_fresh_directory(emitter, place))
            covered = place.root ? coverage_at(&kept[place.root], place.path) : 0;
        /* The workspace's rule stays, because it is what makes the stub refuse home as one. */
        bool is_workspace = place.root == BLOB_ROOT_WORKSPACE && !*place.path;
        /* Until a blob is linked, a covered path may be a link that leads elsewhere. A view shows
         * each grant in a place of its own. */
        if (!emitter->resolution->needs_link && !emitter->policy->view.count &&
            !(flags & BLOB_RIGHTS & ~covered) && !(flags & BLOB_CREATE) && !is_workspace)
            continue;
        coverage_add(emitter->arena, &kept[place.root], place.path, flags & BLOB_RIGHTS);
        emit_group(emitter, stored.items + first, end - first, flags);
        if (emitter->policy->request->use.is_launched_by_this_process)
            LIST_PUSH(emitter->arena, &emitter->sightings,
                      (uint8_t)sighting_of(stored.items[first], flags, paths_may_appear));
    }
}
