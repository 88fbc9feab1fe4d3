/* HOLE: the paths inside the grants that are protected or hidden. */
#include "compiler/model/patterns.h"
#include "compiler/model/sections.h"
#include "stub/blob/places.h"

static const char *kind_name(const struct item *item)
{
    return item->record.kind == BLOB_HIDE ? "hide" : "protect";
}

static const char *describe(struct arena *arena, const struct item *item)
{
    bool optional = item->record.flags & BLOB_SKIP_MISSING;
    if (item->record.flags & BLOB_HOLE_REPOSITORY)
        return text_format(arena,
                           "protect what git reads as settings or runs, for each %s (what is "
                           "missing can still be created)",
                           describe_place(arena, item));
    return text_format(arena, "%s %s%s%s%s", kind_name(item), optional ? "?" : "",
                       describe_place(arena, item),
                       item->record.flags & BLOB_HOLE_GIT ? ", and what it points to" : "",
                       optional ? " (if missing, it can still be created)" : "");
}

json_t *hole_json(struct arena *arena, const char *kind, const struct item *item)
{
    unsigned flags = item->record.flags;
    return json_pack("{s:s, s:o, s:b, s:b, s:b, s:b}", "kind", kind, "path",
                     json_text(arena, describe_place(arena, item)), "optional",
                     (flags & BLOB_SKIP_MISSING) != 0, "glob", (flags & BLOB_HOLE_GLOB) != 0,
                     "follows_git_pointer", (flags & BLOB_HOLE_GIT) != 0, "follows_git_settings",
                     (flags & BLOB_HOLE_REPOSITORY) != 0);
}

static json_t *convert(struct arena *arena, const struct item *item)
{
    return hole_json(arena, kind_name(item), item);
}

/* A root can lie anywhere at launch, and a hole can be a link to anywhere, except among the devices
 * or in the private roots. */
static bool could_overlap(const struct blob_record *a, const struct blob_record *b)
{
    if (a->root == b->root &&
        (a->root || a->flags & BLOB_HOLE_GLOB || path_overlap(a->data, b->data)))
        return true;
    return b->root != BLOB_ROOT_PROCESS &&
           (b->root != BLOB_ROOT_TEMP || a->root == BLOB_ROOT_SYSTEM) &&
           !(b->root == BLOB_ROOT_SYSTEM && path_within("dev", b->data) &&
             !path_within("dev/shm", b->data) && !text_equal(b->data, "dev"));
}

/* Such a hole also protects a file that stands where its path needs a directory. */
static bool protects_obstacle(const struct blob_record *hole)
{
    return hole->kind == BLOB_PROTECT && !(hole->flags & BLOB_HOLE_GLOB);
}

/* "**" may stand for no directory at all. For any other number, the search skips some. */
static bool matches_all_of(struct arena *arena, const struct blob_record *own, const char *other)
{
    const char *stars = own->flags & BLOB_HOLE_DEEP ? strstr(own->data, "**/") : NULL;
    if (!(own->flags & BLOB_HOLE_GLOB))
        return text_equal(own->data, other);
    return patterns_include_path(arena, own->data, other) ||
           (stars &&
            patterns_include_path(
                arena,
                text_concat(arena, text_copy(arena, own->data, (size_t)(stars - own->data)),
                            stars + strlen("**/")),
                other));
}

static bool keeps_hole(const struct comparison *comparison, const struct blob_record *hole)
{
    LIST_EACH (item, &comparison->candidate->sections[BLOB_HOLES]) {
        const struct blob_record *own = &item->record;
        bool as_sure = !(own->flags & ~hole->flags & BLOB_SKIP_MISSING),
             as_wide = !(hole->flags & ~own->flags & ~(unsigned)BLOB_SKIP_MISSING);
        if (hole->flags & BLOB_SKIP_MISSING && protects_obstacle(hole) && !protects_obstacle(own))
            continue;
        /* A hole on a directory does not follow the links in it, so it stands for no other. */
        if (own->kind >= hole->kind && own->root == hole->root && as_sure && as_wide &&
            !((own->flags ^ hole->flags) & BLOB_HOLE_REPOSITORY) &&
            matches_all_of(comparison->arena, own, hole->data))
            return true;
    }
    return false;
}

bool holes_name_place(struct arena *arena, const struct decoded *decoded, enum blob_hole kind,
                      struct place place)
{
    text_list parts = text_split(arena, path_tidy(arena, place.path), '/');
    for (; parts.count; parts.count--)
        LIST_EACH (item, &decoded->sections[BLOB_HOLES])
            if (item->record.kind >= kind && item->record.root == place.root &&
                !(item->record.flags & BLOB_HOLE_REPOSITORY) &&
                matches_all_of(arena, &item->record, text_join(arena, &parts, "/")))
                return true;
    return false;
}

static bool could_use_hole(const struct comparison *comparison, const struct blob_record *hole)
{
    LIST_EACH (rule, &comparison->candidate->sections[BLOB_RULES])
        if ((hole->kind == BLOB_HIDE || rule->record.flags & BLOB_WRITE) &&
            could_overlap(hole, &rule->record))
            return true;
    return !decoded_is_linked(comparison->candidate);
}

static void compare_holes(struct comparison *comparison)
{
    LIST_EACH (hole, &comparison->base->sections[BLOB_HOLES])
        if (!keeps_hole(comparison, &hole->record) && could_use_hole(comparison, &hole->record))
            comparison_gain_lifted(comparison, "hole", hole,
                                   describe_item(comparison->arena, hole));
    /* Any mount namespace makes /dev/pts a private one. */
    const struct decoded *own = comparison->candidate;
    if (decoded_always_has_mounts(comparison->base) && !decoded_always_has_mounts(own))
        LIST_EACH (rule, &own->sections[BLOB_RULES])
            if (!rule->record.root && path_overlap("dev/pts", rule->record.data) &&
                !blob_rule_spares_terminals(&rule->record))
                comparison_gain_item(comparison, "path", rule, BLOB_RIGHTS, " (the host's own)");
}

static void add_needs(struct arena *arena, const struct decoded *decoded, text_list *needs)
{
    section_add_namespace_need(arena, &decoded->sections[BLOB_HOLES], needs);
}

static void add_stale(const struct evaluator *evaluator, stale_list *stale)
{
    struct arena *arena = evaluator->host->arena;
    LIST_EACH (hole, &evaluator->unmet_holes)
        LIST_PUSH(arena, stale,
                  (struct stale_part){text_concat(arena, describe(arena, *hole), ": it is missing"),
                                      text_format(arena, "\"%s\" is stale, because it is missing",
                                                  describe(arena, *hole)),
                                      item_origin(*hole, 0)});
}

const struct section_type section_holes = {
    .section = BLOB_HOLES,
    .describe = describe,
    .heading = "holes in those",
    .short_heading = "holes",
    .json_key = "holes",
    .convert = convert,
    .compare = compare_holes,
    .add_needs = add_needs,
    .add_stale = add_stale,
};
