/* CMND: the command that runs when a launch gives none. */
#include "compiler/model/sections.h"

static void add_headline(struct buffer *text, const struct decoded *decoded)
{
    text_list words = decoded_command(text->arena, decoded);
    buffer_add_line(text, "command: %s",
                    words.count ? text_shell_line(text->arena, &words) : "given at launch");
    LIST_EACH (item, &decoded->sections[BLOB_COMMAND])
        if (item->record.kind == BLOB_PROGRAM)
            buffer_add_line(text, "program: %s", describe_item(text->arena, item));
}

static void add_json(struct arena *arena, const struct decoded *decoded, json_t *json)
{
    const char *program = NULL;
    text_list words = decoded_command(arena, decoded);
    LIST_EACH (item, &decoded->sections[BLOB_COMMAND])
        program = item->record.kind == BLOB_PROGRAM ? describe_place(arena, item) : program;
    json_object_set_new(json, "program", json_text(arena, program));
    json_object_set_new(json, "command", json_texts(arena, &words));
}

/* A launch can replace the command, so it matters to a ceiling only where linking grants it. */
static bool ceiling_admits(const struct comparison *comparison, const char *name)
{
    const char *const *entries = TEXTS(text_concat(comparison->arena, "which:", name),
                                       text_concat(comparison->arena, "pkg:", name));
    LIST_EACH (item, &comparison->base->sections[BLOB_DEFERRED])
        if (item->record.kind == BLOB_DEFERRED_ENTRY && item->record.flags & BLOB_EXECUTE &&
            text_is_among(item->record.data + (*item->record.data == '?'), entries))
            return true;
    return !(blob_first(&comparison->candidate->blob, BLOB_DEFERRED).flags &
             (BLOB_GRANT_COMMAND | BLOB_GRANT_LIBRARIES));
}

/* A base with no command runs any, so it is a ceiling for all. Two different ones cannot be ranked.
 */
static void compare(struct comparison *comparison)
{
    const struct decoded *base = comparison->base, *own = comparison->candidate;
    text_list words = decoded_command(comparison->arena, own);
    if (words.count && comparison->base_is_ceiling && ceiling_admits(comparison, words.items[0]))
        return;
    if (words.count && !comparison_has_same_bytes(comparison, BLOB_COMMAND) &&
        (base->sections[BLOB_COMMAND].count || !decoded_is_linked(own)))
        comparison_gain(comparison, "command", text_shell_line(comparison->arena, &words), NULL);
}

const struct section_type section_command = {
    .section = BLOB_COMMAND,
    .describe = describe_place,
    .add_headline = add_headline,
    .add_json = add_json,
    .compare = compare,
};
