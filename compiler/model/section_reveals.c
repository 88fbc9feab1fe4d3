/* RVEL: the files that stay visible inside hidden directories. */
#include "compiler/model/sections.h"

static const char *name_of(struct arena *arena, const struct item *item)
{
    return item->record.kind == BLOB_REVEAL_RESOLVER ? item->record.data
                                                     : describe_place(arena, item);
}

static const char *describe(struct arena *arena, const struct item *item)
{
    return text_concat(arena, "reveal ", name_of(arena, item));
}

static json_t *convert(struct arena *arena, const struct item *item)
{
    return json_pack("{s:o, s:b, s:b}", "path", json_text(arena, name_of(arena, item)), "glob",
                     (item->record.flags & BLOB_HOLE_GLOB) != 0, "deferred",
                     item->record.kind == BLOB_REVEAL_RESOLVER);
}

static bool hides_something(const struct decoded *decoded)
{
    LIST_EACH (hole, &decoded->sections[BLOB_HOLES])
        if (hole->record.kind == BLOB_HIDE)
            return true;
    return false;
}

static bool has_new_hole(const struct comparison *comparison)
{
    LIST_EACH (hole, &comparison->candidate->sections[BLOB_HOLES])
        if (!decoded_has(comparison->base, hole, ~(unsigned)BLOB_SKIP_MISSING))
            return true;
    return false;
}

/* It can only give back what the base hides. Linking follows a link to it once a hole protects that
 * link. */
static void compare(struct comparison *comparison)
{
    if (!hides_something(comparison->base))
        return;
    LIST_EACH (item, &comparison->candidate->sections[BLOB_REVEALS]) {
        if (!decoded_has(comparison->base, item, BLOB_HOLE_GLOB))
            comparison_gain_item(comparison, "hole", item, 0, "");
        else if (!comparison->base_is_ceiling && !decoded_is_linked(comparison->candidate) &&
                 has_new_hole(comparison))
            comparison_gain_item(comparison, "hole", item, 0,
                                 " (may match more; link both blobs to compare)");
    }
}

const struct section_type section_reveals = {
    .section = BLOB_REVEALS,
    .describe = describe,
    .heading = "visible in hidden directories, if granted",
    .short_heading = "revealed",
    .json_key = "reveals",
    .convert = convert,
    .compare = compare,
};
