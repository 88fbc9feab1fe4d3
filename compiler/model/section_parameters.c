/* PARM: the names of the parameters. Their rights and bounds are rules, and are compared as such.
 */
#include "compiler/model/sections.h"

static const struct item *find_bound(const struct decoded *decoded, const struct item *parameter)
{
    LIST_EACH (rule, &decoded->sections[BLOB_RULES])
        if (rule->parameter == parameter->record.data)
            return rule;
    return NULL;
}

static void add_to_summary(struct buffer *text, const struct decoded *decoded)
{
    LIST_EACH (parameter, &decoded->sections[BLOB_PARAMETERS]) {
        const struct item *bound = find_bound(decoded, parameter);
        if (bound)
            buffer_add_line(text, "  parameter %s: %s, within %s", bound->parameter,
                            setting_rights_name(bound->record.flags),
                            describe_place(text->arena, bound));
    }
}

static void add_json(struct arena *arena, const struct decoded *decoded, json_t *json)
{
    json_t *list = json_array();
    LIST_EACH (parameter, &decoded->sections[BLOB_PARAMETERS]) {
        const struct item *bound = find_bound(decoded, parameter);
        json_array_append_new(
            list,
            json_pack("{s:o, s:s?, s:o}", "name", json_text(arena, parameter->record.data),
                      "rights", bound ? setting_rights_name(bound->record.flags) : NULL, "within",
                      json_text(arena, bound ? describe_place(arena, bound) : NULL)));
    }
    json_object_set_new(json, "parameters", list);
}

static void compare(struct comparison *comparison)
{
    (void)comparison;
}

const struct section_type section_parameters = {
    .section = BLOB_PARAMETERS,
    .short_heading = "parameters",
    .add_to_summary = add_to_summary,
    .add_json = add_json,
    .compare = compare,
};
