/* LABL: what the compiler was told to record, such as the source commit. It decides nothing. */
#include "compiler/model/sections.h"

static const char *describe(struct arena *arena, const struct item *item)
{
    (void)arena;
    return item->record.data;
}

static void add_json(struct arena *arena, const struct decoded *decoded, json_t *json)
{
    json_t *labels = json_object();
    LIST_EACH (item, &decoded->sections[BLOB_LABELS])
        json_object_set_new(labels, text_escape(arena, text_until(arena, item->record.data, "=")),
                            json_text(arena, strchr(item->record.data, '=') + 1));
    json_object_set_new(json, "labels", labels);
}

static void compare(struct comparison *comparison)
{
    (void)comparison;
}

const struct section_type section_labels = {
    .section = BLOB_LABELS,
    .describe = describe,
    .heading = "labels, which decide nothing",
    .add_json = add_json,
    .compare = compare,
};
