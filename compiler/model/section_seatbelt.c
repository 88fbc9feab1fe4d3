/* SBPL: what is left of a macOS profile once its grants, holes and network have been read back
 * into the other sections. */
#include "compiler/emit/seatbelt.h"
#include "compiler/model/sections.h"

static const char *describe(struct arena *arena, const struct item *item)
{
    (void)arena;
    return item->record.data;
}

static void add_json(struct arena *arena, const struct decoded *decoded, json_t *json)
{
    text_list statements = {0};
    LIST_EACH (item, &decoded->sections[BLOB_SEATBELT])
        LIST_PUSH(arena, &statements, item->record.data);
    json_object_set_new(json, "seatbelt", json_texts(arena, &statements));
}

static bool has_statement(const struct decoded *decoded, const char *text)
{
    LIST_EACH (item, &decoded->sections[BLOB_SEATBELT])
        if (text_equal(item->record.data, text))
            return true;
    return false;
}

/* The statements that are no grants of paths are compared as text. Those that pin a hole's
 * ancestors matter only to a candidate that has holes. */
static void compare_statements(struct comparison *comparison)
{
    const struct decoded *base = comparison->base, *own = comparison->candidate;
    LIST_EACH (item, &own->sections[BLOB_SEATBELT])
        if (text_starts_with(item->record.data, "(allow") &&
            !has_statement(base, item->record.data))
            comparison_gain_item(comparison, "seatbelt", item, 0, "");
    LIST_EACH (item, &base->sections[BLOB_SEATBELT])
        if (text_starts_with(item->record.data, "(deny") &&
            !has_statement(own, item->record.data) &&
            (own->sections[BLOB_HOLES].count ||
             !text_starts_with(item->record.data, "(deny " SEATBELT_PIN " ")))
            comparison_gain_lifted(comparison, "seatbelt", item, item->record.data);
}

const struct section_type section_seatbelt = {
    .section = BLOB_SEATBELT,
    .describe = describe,
    .heading = "the rest of the Seatbelt profile",
    .add_json = add_json,
    .compare = compare_statements,
};
