/* VIEW: the steps that build a bubble's file system. */
#include "compiler/model/sections.h"
#include "compiler/model/view_comparison.h"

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
