/* VIEW: the steps that build a bubble's file system. */
#include "compiler/model/sections.h"

static const char *describe_step(struct arena *arena, const struct item *item)
{
    static const char *const verbs[] = {"",
                                        "target",
                                        "target",
                                        "symlink to that target at",
                                        "empty directory",
                                        "devices",
                                        "processes",
                                        "PATH kept in",
                                        "start in"};
    const struct blob_record *record = &item->record;
    const char *place =
        record->kind == BLOB_VIEW_TEXT ? record->data : place_name(arena, item_place(item));
    if (!item->source)
        return text_format(arena, "%s %s", verbs[record->kind], place);
    return text_format(arena, "bind %s %s at %s",
                       setting_rights_name(record->flags & item->source->record.flags),
                       place_name(arena, item_place(item->source)), place);
}

static json_t *convert_step(struct arena *arena, const struct item *item)
{
    static const char *const kinds[] = {"bind", "target", "target",  "symlink", "tmpfs",
                                        "dev",  "proc",   "profile", "start"};
    const struct blob_record *record = &item->record;
    return json_pack(
        "{s:s, s:o, s:o, s:s?}", "kind", kinds[record->kind], "path",
        json_text(arena, record->kind == BLOB_VIEW_TEXT ? record->data
                                                        : place_name(arena, item_place(item))),
        "source",
        json_text(arena, item->source ? place_name(arena, item_place(item->source)) : NULL),
        "rights",
        item->source ? setting_rights_name(record->flags & item->source->record.flags) : NULL);
}

static bool lies_in_a_bind(const struct comparison *comparison, const struct item *step)
{
    LIST_EACH (bind, &comparison->candidate->sections[BLOB_VIEW])
        if (bind->record.kind == BLOB_VIEW_BIND &&
            (bind->record.root != step->record.root
                 ? bind->record.root == BLOB_ROOT_WORKSPACE && !step->record.root
                 : path_within(bind->record.data, step->record.data)))
            return true;
    return false;
}

/* Whether this step is that one, or the same bind with fewer rights. */
static bool step_is_within(const struct comparison *comparison, const struct item *own,
                           const struct item *base)
{
    const struct blob_record *a = &own->record, *b = &base->record;
    if (a->kind != b->kind || a->root != b->root || !text_equal(a->data, b->data) ||
        a->flags & ~b->flags)
        return false;
    return a->kind != BLOB_VIEW_BIND ||
           text_equal(place_name(comparison->arena, item_place(own->source)),
                      place_name(comparison->arena, item_place(base->source)));
}

static void note_dropped(struct comparison *comparison, const struct item *from,
                         const struct item *to)
{
    for (; from < to; from++)
        if (from->record.kind != BLOB_VIEW_TEXT && from->record.kind != BLOB_VIEW_TARGET &&
            lies_in_a_bind(comparison, from))
            comparison_gain_lifted(comparison, "view", describe_item(comparison->arena, from));
}

/* The candidate's steps must be the base's, in order, less some that covered nothing. A view that
 * is new shows only what the rules grant, and those are compared anyway. */
static void compare_views(struct comparison *comparison)
{
    const item_list *base = &comparison->base->sections[BLOB_VIEW],
                    *own = &comparison->candidate->sections[BLOB_VIEW];
    if (!base->count)
        return;
    if (!own->count)
        comparison_gain(comparison, "view", "the host's file system and processes", NULL);
    const struct item *next = base->items, *end = base->items + base->count;
    LIST_EACH (step, own) {
        const struct item *match = next;
        while (match < end && !step_is_within(comparison, step, match))
            match++;
        if (match == end) {
            comparison_gain_item(comparison, "view", step, 0, "");
            continue;
        }
        note_dropped(comparison, next, match);
        next = match + 1;
    }
    note_dropped(comparison, next, end);
}

static void add_needs(struct arena *arena, const struct decoded *decoded, text_list *needs)
{
    section_add_namespace_need(arena, &decoded->sections[BLOB_VIEW], needs);
}

const struct section_type section_view = {
    .section = BLOB_VIEW,
    .describe = describe_step,
    .heading = "private view, in order",
    .short_heading = "view",
    .json_key = "view",
    .convert = convert_step,
    .compare = compare_views,
    .add_needs = add_needs,
};
