#include "compiler/model/sections.h"

#include <stdlib.h>

extern const struct section_type section_target, section_workspace, section_command, section_rules,
    section_parameters, section_fresh_temp, section_holes, section_reveals, section_owned_copies,
    section_outer, section_view, section_private, section_shared_memory, section_daemons,
    section_network, section_ports, section_hosts, section_secrets, section_sockets,
    section_deferred, section_environment, section_limits, section_seatbelt, section_filters,
    section_labels, section_provenance;

const struct section_type *const section_types[BLOB_SECTION_COUNT] = {
    &section_target,        &section_workspace,  &section_command,  &section_rules,
    &section_parameters,    &section_fresh_temp, &section_holes,    &section_reveals,
    &section_owned_copies,  &section_outer,      &section_view,     &section_private,
    &section_shared_memory, &section_daemons,    &section_network,  &section_ports,
    &section_hosts,         &section_secrets,    &section_sockets,  &section_deferred,
    &section_environment,   &section_limits,     &section_seatbelt, &section_filters,
    &section_labels,        &section_provenance,
};

const char *describe_place(struct arena *arena, const struct item *item)
{
    return place_name(arena, item_place(item));
}

const char *describe_item(struct arena *arena, const struct item *item)
{
    SECTION_EACH (type)
        if (type->section == item->section && type->describe)
            return type->describe(arena, item);
    return text_format(arena, "a record of the section %s", blob_section_tag(item->section));
}

void section_add_namespace_need(struct arena *arena, const item_list *items, text_list *needs)
{
    static const char need[] = "bulle-supervisor and user namespaces";
    LIST_EACH (item, items)
        if (blob_record_needs(item->section, item->record.kind) & BLOB_NEEDS_USER_NAMESPACE &&
            !text_list_has(needs, need))
            LIST_PUSH(arena, needs, need);
}

text_list describe_needs(struct arena *arena, const struct decoded *decoded)
{
    text_list needs = {0};
    /* A Mac enforces these sections through its profile, and has no supervisor. */
    SECTION_EACH (type)
        if (type->add_needs && (decoded->blob.target != BLOB_MACOS ||
                                type->section == BLOB_TARGET || type->section == BLOB_DEFERRED))
            type->add_needs(arena, decoded, &needs);
    return needs;
}

stale_list sections_find_stale(const struct evaluator *evaluator)
{
    stale_list stale = {0};
    SECTION_EACH (type)
        if (type->add_stale)
            type->add_stale(evaluator, &stale);
    return stale;
}

void section_compare(const struct section_type *type, struct comparison *comparison)
{
#if defined(BULLE_TESTING)
    /* To show that the property test notices a comparison that is broken. */
    const char *broken = getenv("BULLE_TEST_UNCOMPARED");
    if (broken && strstr(broken, blob_section_tag(type->section)))
        return;
#endif
    if (type->compare)
        type->compare(comparison);
    else if (!comparison_has_same_bytes(comparison, type->section))
        comparison_gain(comparison, "section",
                        text_format(comparison->arena, "%s differs, in a way that cannot be ranked",
                                    blob_section_tag(type->section)),
                        NULL);
}

json_t *origin_json(struct arena *arena, const struct origin *origin)
{
    if (!origin)
        return json_null();
    return json_pack("{s:o, s:o, s:o}", "profile", json_text(arena, origin->profile), "file",
                     json_text(arena, *origin->file ? origin->file : NULL), "line",
                     origin->line ? json_integer(origin->line) : json_null());
}

void section_add_json(struct arena *arena, const struct section_type *type,
                      const struct decoded *decoded, json_t *json)
{
    if (type->add_json)
        type->add_json(arena, decoded, json);
    if (!type->convert)
        return;
    json_t *array = json_array();
    LIST_EACH (item, &decoded->sections[type->section]) {
        json_t *object = type->convert(arena, item), *origins = json_array();
        LIST_EACH (origin, &item->origins)
            json_array_append_new(origins, origin_json(arena, origin));
        json_object_set_new(object, "origins", origins);
        json_array_append_new(array, object);
    }
    json_object_set_new(json, type->json_key, array);
}

void section_add_lines(struct buffer *text, const char *heading, text_list lines)
{
    if (lines.count)
        buffer_add_line(text, "%s:", heading);
    LIST_EACH (line, &lines)
        buffer_add_line(text, "  %s", *line);
}
