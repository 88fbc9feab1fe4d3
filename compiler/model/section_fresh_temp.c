/* FTMP: each run gets a $TMP of its own, in place of the workspace's. */
#include "compiler/model/sections.h"

static const char meaning[] = "$TMP is new for each run, and is removed when it ends";

static void add_headline(struct buffer *text, const struct decoded *decoded)
{
    if (decoded->blob.counts[BLOB_FRESH_TEMP])
        buffer_add_line(text, "%s", meaning);
}

static void add_to_summary(struct buffer *text, const struct decoded *decoded)
{
    if (decoded->blob.counts[BLOB_FRESH_TEMP])
        buffer_add_line(text, "  %s", meaning);
}

static void add_json(struct arena *arena, const struct decoded *decoded, json_t *json)
{
    (void)arena;
    json_object_set_new(json, "fresh_tmp", json_boolean(decoded->blob.counts[BLOB_FRESH_TEMP]));
}

static void compare(struct comparison *comparison)
{
    if (comparison->base->blob.counts[BLOB_FRESH_TEMP] &&
        !comparison->candidate->blob.counts[BLOB_FRESH_TEMP])
        comparison_gain_lifted(comparison, "path", decoded_first(comparison->base, BLOB_FRESH_TEMP),
                               meaning);
}

static void add_needs(struct arena *arena, const struct decoded *decoded, text_list *needs)
{
    if (decoded->blob.counts[BLOB_FRESH_TEMP])
        LIST_PUSH(arena, needs, "for the fresh $TMP: bulle-supervisor");
}

const struct section_type section_fresh_temp = {
    .section = BLOB_FRESH_TEMP,
    .add_headline = add_headline,
    .short_heading = "temporary directory",
    .add_to_summary = add_to_summary,
    .add_json = add_json,
    .compare = compare,
    .add_needs = add_needs,
};
