/* SCMP: the seccomp filters, one for each range of Landlock ABIs. */
#include "compiler/model/calls.h"
#include "compiler/model/sections.h"

text_list describe_refusals(struct arena *arena, const struct decoded *decoded,
                            const struct item *filter)
{
    text_list lines = {0};
    refusal_list refusals = calls_refusals(arena, decoded->blob.target, &filter->record);
    LIST_EACH (refusal, &refusals)
        LIST_PUSH(arena, &lines,
                  text_format(arena, "%s: %s%s%s", refusal->call, refusal->action,
                              refusal->when ? " if " : "", refusal->when ? refusal->when : ""));
    return lines;
}

static text_list select_lines(struct arena *arena, const text_list *lines, const text_list *other,
                              bool shared)
{
    text_list chosen = {0};
    LIST_EACH (line, lines)
        if (text_list_has(other, *line) == shared)
            LIST_PUSH(arena, &chosen, *line);
    return chosen;
}

static void add_refusals(struct buffer *text, const struct decoded *decoded)
{
    const item_list *filters = &decoded->sections[BLOB_FILTERS];
    text_list *lines = arena_allocate(text->arena, filters->count, sizeof *lines), common = {0};
    for (size_t i = 0; i < filters->count; i++) {
        lines[i] = describe_refusals(text->arena, decoded, &filters->items[i]);
        common = i ? select_lines(text->arena, &common, &lines[i], true) : lines[i];
    }
    if (filters->count && !common.count)
        buffer_add_line(text, "system calls refused: none on every kernel");
    section_add_lines(text, "system calls refused", common);
    for (size_t i = 0; i < filters->count; i++)
        section_add_lines(text,
                          text_concat(text->arena, "also refused with ",
                                      calls_range(text->arena, decoded, &filters->items[i])),
                          select_lines(text->arena, &lines[i], &common, false));
}

static void add_json(struct arena *arena, const struct decoded *decoded, json_t *json)
{
    json_t *filters = json_array();
    LIST_EACH (filter, &decoded->sections[BLOB_FILTERS]) {
        json_t *refused = json_array();
        refusal_list refusals = calls_refusals(arena, decoded->blob.target, &filter->record);
        LIST_EACH (refusal, &refusals)
            json_array_append_new(refused,
                                  json_pack("{s:s, s:s, s:s?}", "call", refusal->call, "action",
                                            refusal->action, "when", refusal->when));
        json_array_append_new(filters,
                              json_pack("{s:i, s:i, s:o}", "from_abi", (int)filter->record.value,
                                        "instructions", (int)bpf_length(&filter->record), "refused",
                                        refused));
    }
    json_object_set_new(json, "filters", filters);
}

static void compare_filters(struct comparison *comparison)
{
    const struct blob *base = &comparison->base->blob, *own = &comparison->candidate->blob;
    text_list calls = {0};
    for (unsigned abi = 1; abi <= UINT8_MAX && own->counts[BLOB_FILTERS]; abi++) {
        struct blob_record before = blob_filter(base, abi), after = blob_filter(own, abi);
        text_list gained = before.value == abi || after.value == abi
                               ? calls_gained(comparison->arena, own->target, &before, &after)
                               : (text_list){0};
        LIST_EACH (call, &gained)
            LIST_PUSH(comparison->arena, &calls, *call);
    }
    text_list_sort(&calls);
    LIST_EACH (call, &calls)
        comparison_gain(comparison, "syscall", *call, NULL);
}

const struct section_type section_filters = {
    .section = BLOB_FILTERS,
    .add_listing = add_refusals,
    .add_json = add_json,
    .compare = compare_filters,
};
