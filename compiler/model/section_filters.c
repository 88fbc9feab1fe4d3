/* SCMP: the seccomp filters, one for each range of Landlock ABIs. */
#include "compiler/emit/filters.h"
#include "compiler/model/calls.h"
#include "compiler/model/sections.h"

static const char *describe_refusal(struct arena *arena, const struct refusal *refusal)
{
    return text_format(arena, "%s: %s%s%s", refusal->call, refusal->action,
                       refusal->when ? " if " : "", refusal->when ? refusal->when : "");
}

text_list describe_refusals(struct arena *arena, const struct decoded *decoded,
                            const struct item *filter)
{
    text_list lines = {0};
    refusal_list refusals = calls_refusals(arena, decoded->blob.target, &filter->record);
    LIST_EACH (refusal, &refusals)
        LIST_PUSH(arena, &lines, describe_refusal(arena, refusal));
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

/* How a blob's filter differs from the standard one, on the kernels from this ABI on. */
struct departure {
    unsigned abi;
    text_list refused, allowed;
};

typedef LIST(struct departure) departure_list;

/* A call that is always refused cannot be refused more, whatever the error. */
static bool is_among(struct arena *arena, const struct refusal *refusal, const refusal_list *others)
{
    LIST_EACH (other, others)
        if (text_equal(other->call, refusal->call))
            return !other->when ||
                   text_equal(describe_refusal(arena, other), describe_refusal(arena, refusal));
    return false;
}

static struct departure find_departure(struct arena *arena, const struct blob *blob, unsigned abi)
{
    struct blob_record own = blob_filter(blob, abi), standard = filter_for(blob->target, 0, abi);
    refusal_list refusals = calls_refusals(arena, blob->target, &own),
                 usual = calls_refusals(arena, blob->target, &standard);
    struct departure departure = {abi,
                                  .allowed = calls_gained(arena, blob->target, &standard, &own)};
    LIST_EACH (refusal, &refusals)
        if (!is_among(arena, refusal, &usual))
            LIST_PUSH(arena, &departure.refused, describe_refusal(arena, refusal));
    text_list_sort(&departure.allowed);
    return departure;
}

static bool are_same_lines(struct arena *arena, const text_list *one, const text_list *other)
{
    return text_equal(text_join(arena, one, "\n"), text_join(arena, other, "\n"));
}

/* One that repeats the last only extends its range. */
static void add_departure(struct arena *arena, departure_list *ranges, struct departure next)
{
    const struct departure *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
    if (!last || !are_same_lines(arena, &last->refused, &next.refused) ||
        !are_same_lines(arena, &last->allowed, &next.allowed))
        LIST_PUSH(arena, ranges, next);
}

static void add_refusals(struct buffer *text, const struct decoded *decoded)
{
    struct arena *arena = text->arena;
    const struct blob *blob = &decoded->blob;
    departure_list ranges = {0};
    text_list common = {0};
    bool is_weaker = false;
    for (unsigned abi = 1; abi <= UINT8_MAX && blob->counts[BLOB_FILTERS]; abi++)
        if (blob_filter(blob, abi).value == abi || filter_for(blob->target, 0, abi).value == abi)
            add_departure(arena, &ranges, find_departure(arena, blob, abi));
    LIST_EACH (range, &ranges) {
        common = range == ranges.items ? range->refused
                                       : select_lines(arena, &common, &range->refused, true);
        is_weaker |= range->allowed.count > 0;
    }
    if (ranges.count)
        buffer_add_line(text, "system calls refused: %s (dump --bpf lists them)",
                        is_weaker ? "FEWER than by the standard filter"
                                  : "those of the standard filter");
    section_add_lines(text, "also refused", common);
    LIST_EACH (range, &ranges) {
        const char *kernels =
            range + 1 == ranges.items + ranges.count
                ? text_format(arena, "Landlock ABI %u and later", range->abi)
                : text_format(arena, "Landlock ABI %u to %u", range->abi, range[1].abi - 1);
        section_add_lines(text, text_concat(arena, "also refused with ", kernels),
                          select_lines(arena, &range->refused, &common, false));
        section_add_lines(
            text, text_concat(arena, "let through, unlike the standard filter, with ", kernels),
            range->allowed);
    }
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
