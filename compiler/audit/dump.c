#include "compiler/audit/dump.h"

#include "compiler/model/calls.h"
#include "compiler/model/openings.h"
#include "compiler/model/seatbelt_reader.h"
#include "compiler/model/sections.h"
#include "stub/blob/sha256.h"

static void add_items(struct buffer *text, const char *heading, const item_list *items)
{
    if (items->count)
        buffer_add_line(text, "%s:", heading);
    LIST_EACH (item, items) {
        text_list profiles = {0};
        LIST_EACH (origin, &item->origins)
            LIST_PUSH(text->arena, &profiles, origin->profile);
        text_list_sort(&profiles);
        const char *line = describe_item(text->arena, item);
        if (profiles.count)
            buffer_add_line(text, "  %-56s # %s", line, text_join(text->arena, &profiles, ", "));
        else
            buffer_add_line(text, "  %s", line);
    }
}

void dump_text(struct buffer *text, const struct decoded *decoded)
{
    buffer_add_line(text, "format: %d", BLOB_VERSION);
    SECTION_EACH (type)
        if (type->add_headline)
            type->add_headline(text, decoded);
    SECTION_EACH (type) {
        if (type->heading)
            add_items(text, type->heading, &decoded->sections[type->section]);
        if (type->add_listing)
            type->add_listing(text, decoded);
    }
    section_add_lines(text, "needs", describe_needs(text->arena, decoded));
    section_add_lines(text, "open on older kernels", openings_at(text->arena, &decoded->blob, 1));
    section_add_lines(text, "open on every kernel", openings_always(text->arena, &decoded->blob));
}

static void set_texts(struct arena *arena, json_t *object, const char *key, text_list texts)
{
    json_object_set_new(object, key, json_texts(arena, &texts));
}

json_t *dump_json(struct arena *arena, const struct decoded *decoded)
{
    const struct blob *blob = &decoded->blob;
    char digest[SHA256_HEX_SIZE];
    sha256_hex(blob->bytes, blob->size, digest);
    json_t *json =
        json_pack("{s:i, s:i, s:s}", "schema", 1, "format", BLOB_VERSION, "sha256", digest);
    SECTION_EACH (type)
        section_add_json(arena, type, decoded, json);
    set_texts(arena, json, "needs", describe_needs(arena, decoded));
    set_texts(arena, json, "open_on_older_kernels", openings_at(arena, blob, 1));
    set_texts(arena, json, "open_on_every_kernel", openings_always(arena, blob));
    return json;
}

void dump_filters(struct buffer *text, const struct decoded *decoded)
{
    LIST_EACH (filter, &decoded->sections[BLOB_FILTERS]) {
        buffer_add_line(text, "filter for %s:", calls_range(text->arena, decoded, filter));
        calls_disassemble(text, decoded->blob.target, &filter->record);
        section_add_lines(text, "it refuses", describe_refusals(text->arena, decoded, filter));
    }
}

void dump_profile(struct buffer *text, const struct decoded *decoded)
{
    text_list lines = text_split(text->arena, seatbelt_text(text->arena, &decoded->blob), '\n');
    lines.count -= !*lines.items[lines.count - 1];
    LIST_EACH (line, &lines)
        buffer_add_line(text, "%s", *line);
}
