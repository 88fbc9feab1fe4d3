/* PRIV: the private view. Where it is only preferred, a machine may run the blob without it, so
 * whatever the view takes away is not counted as taken. */
#include "compiler/model/own_directories.h"
#include "compiler/model/sections.h"

static const char *level_name(const struct item *first)
{
    return first->record.kind == BLOB_PRIVATE_REQUIRED ? "required" : "preferred";
}

static const char *describe(struct arena *arena, const struct item *item)
{
    static const char *const verbs[] = {[BLOB_PRIVATE_LINK] = "keep the symlink",
                                        [BLOB_PRIVATE_SHARES_MOUNT] =
                                            "one mount for the workspace and",
                                        [BLOB_PRIVATE_STAYS_FRESH] = "fresh even if granted:",
                                        [BLOB_PRIVATE_PROTECT] = "protect"};
    if (item->record.kind > BLOB_PRIVATE_PREFERRED)
        return text_format(arena, "%s %s", verbs[item->record.kind], describe_place(arena, item));
    return text_format(
        arena, "%s, with the kept home of \"%s\"%s", level_name(item), item->record.data,
        item->record.flags & BLOB_PRIVATE_NAMES_THREADS ? ", and /proc writable to name threads"
                                                        : "");
}

static void add_headline(struct buffer *text, const struct decoded *decoded)
{
    const struct item *first = decoded_first(decoded, BLOB_PRIVATE);
    if (!first)
        return;
    buffer_add_line(text,
                    "private view: %s; only what is granted exists, with its own /tmp, /run, "
                    "terminals and kept home",
                    level_name(first));
    if (first->record.kind == BLOB_PRIVATE_PREFERRED &&
        !(decoded->blob.needs & BLOB_NEEDS_USER_NAMESPACE))
        buffer_add_line(text, "without user namespaces: Landlock alone, on the host's files%s",
                        first->record.flags & BLOB_PRIVATE_MOVES_CACHE
                            ? ", with XDG_CACHE_HOME=$TMP/cache"
                            : "");
}

static json_t *paths_of_kind(struct arena *arena, const struct decoded *decoded,
                             enum blob_private kind)
{
    text_list paths = {0};
    LIST_EACH (item, &decoded->sections[BLOB_PRIVATE])
        if (item->record.kind == kind)
            LIST_PUSH(arena, &paths, describe_place(arena, item));
    return json_texts(arena, &paths);
}

static void add_json(struct arena *arena, const struct decoded *decoded, json_t *json)
{
    const struct item *first = decoded_first(decoded, BLOB_PRIVATE);
    json_object_set_new(
        json, "private",
        !first ? json_null()
               : json_pack("{s:s, s:o, s:b, s:b, s:o, s:o, s:o, s:o}", "level", level_name(first),
                           "agent", json_text(arena, first->record.data), "names_threads",
                           (first->record.flags & BLOB_PRIVATE_NAMES_THREADS) != 0, "moves_cache",
                           (first->record.flags & BLOB_PRIVATE_MOVES_CACHE) != 0, "links",
                           paths_of_kind(arena, decoded, BLOB_PRIVATE_LINK), "shares_mount",
                           paths_of_kind(arena, decoded, BLOB_PRIVATE_SHARES_MOUNT), "stays_fresh",
                           paths_of_kind(arena, decoded, BLOB_PRIVATE_STAYS_FRESH), "protected",
                           paths_of_kind(arena, decoded, BLOB_PRIVATE_PROTECT)));
}

/* A launch may give a path inside the directory, even if the bound is the directory or above it. */
static bool reaches_inside(const struct item *rule, const char *fresh)
{
    return !rule->record.root && path_overlap(fresh, rule->record.data) &&
           (rule->parameter || !path_within(rule->record.data, fresh));
}

/* A base that grants a directory and keeps it fresh reaches none of the host's files in it. */
static void compare_grants_inside(struct comparison *comparison, const char *fresh)
{
    LIST_EACH (item, &comparison->candidate->sections[BLOB_RULES]) {
        const struct blob_record *rule = &item->record;
        unsigned above = 0, inside = 0;
        if (!reaches_inside(item, fresh))
            continue;
        const char *reached = path_within(fresh, rule->data) ? rule->data : fresh;
        LIST_EACH (had, &comparison->base->sections[BLOB_RULES])
            if (!had->record.root && (!had->parameter || item->parameter) &&
                path_within(had->record.data, reached))
                *(reaches_inside(had, fresh) ? &inside : &above) |= had->record.flags;
        unsigned gained = rule->flags & BLOB_RIGHTS & above & ~inside;
        if (gained)
            comparison_gain_item(comparison, "path", item, gained, " (in the host's /dev/shm)");
    }
}

static void compare_paths(struct comparison *comparison)
{
    if (!decoded_is_linked(comparison->base) && decoded_keeps_shared_memory_fresh(comparison->base))
        compare_grants_inside(comparison, "dev/shm");
    LIST_EACH (item, &comparison->candidate->sections[BLOB_PRIVATE])
        if (item->record.kind == BLOB_PRIVATE_SHARES_MOUNT &&
            !decoded_has(comparison->base, item, 0))
            comparison_gain_item(comparison, "private", item, 0, "");
    LIST_EACH (item, &comparison->base->sections[BLOB_PRIVATE])
        if ((item->record.kind == BLOB_PRIVATE_STAYS_FRESH ||
             item->record.kind == BLOB_PRIVATE_PROTECT) &&
            !decoded_has(comparison->candidate, item, 0))
            comparison_gain_lifted(comparison, "private", item, describe(comparison->arena, item));
        else if (item->record.kind == BLOB_PRIVATE_STAYS_FRESH)
            compare_grants_inside(comparison, item->record.data);
}

static void compare(struct comparison *comparison)
{
    const struct item *base = decoded_first(comparison->base, BLOB_PRIVATE),
                      *own = decoded_first(comparison->candidate, BLOB_PRIVATE);
    /* A ceiling that can do without its view allows one, and does not demand it. */
    bool is_demanded =
        !comparison->base_is_ceiling || comparison->base->blob.needs & BLOB_NEEDS_USER_NAMESPACE;
    if (base && !own && is_demanded)
        comparison_gain_lifted(comparison, "private", base, "a private view");
    if (!own)
        return;
    if (own->record.flags & ~(base ? base->record.flags : 0) & BLOB_PRIVATE_NAMES_THREADS)
        comparison_gain(comparison, "private", "writing in /proc, to name threads",
                        item_origin(own, 0));
    if (!base || !comparison->base_is_ceiling)
        compare_own_directories(comparison);
    if (!base || !is_demanded)
        return;
    /* With holes or a private network, a preferred view has no way to fall back either. */
    if (comparison->base->blob.needs & BLOB_NEEDS_USER_NAMESPACE &&
        !(comparison->candidate->blob.needs & BLOB_NEEDS_USER_NAMESPACE))
        LIST_PUSH(comparison->arena, &comparison->gains,
                  (struct gain){"private",
                                "running without the view, where there are no user namespaces",
                                item_origin(own, 0),
                                item_origin(decoded_first(comparison->base, BLOB_HOLES), 0)});
    /* Linking decides which grants share a mount, and only for a preferred view. */
    if (!decoded_is_linked(comparison->candidate) && base->record.kind == BLOB_PRIVATE_REQUIRED &&
        own->record.kind == BLOB_PRIVATE_PREFERRED)
        comparison_gain(comparison, "private", "sharing a mount with the workspace, once linked",
                        item_origin(own, 0));
    compare_paths(comparison);
}

static void add_needs(struct arena *arena, const struct decoded *decoded, text_list *needs)
{
    section_add_namespace_need(arena, &decoded->sections[BLOB_PRIVATE], needs);
    if (decoded->blob.needs & BLOB_WANTS_PRIVATE_VIEW &&
        !(decoded->blob.needs & BLOB_NEEDS_USER_NAMESPACE))
        LIST_PUSH(arena, needs,
                  "for the private view: bulle-supervisor and user namespaces; without those "
                  "namespaces it runs, and says so");
}

const struct section_type section_private = {
    .section = BLOB_PRIVATE,
    .describe = describe,
    .heading = "in the private view",
    .short_heading = "private view",
    .add_headline = add_headline,
    .add_json = add_json,
    .compare = compare,
    .add_needs = add_needs,
};
