/* LIMT: the timeout and the resource limits. */
#include "compiler/merge/limits.h"
#include "compiler/model/sections.h"

static const char *describe(struct arena *arena, const struct item *item)
{
    return text_format(
        arena, "%s %s%s", blob_limit_name(item->record.kind),
        quantity_format(arena, item->record.value, limit_types[item->record.kind].unit),
        item->record.flags & BLOB_LIMIT_STRICT ? " (strict)" : "");
}

static json_t *convert_limit(struct arena *arena, const struct item *item)
{
    (void)arena;
    return json_pack("{s:s, s:I, s:b}", "name", blob_limit_name(item->record.kind), "value",
                     (json_int_t)item->record.value, "strict",
                     (item->record.flags & BLOB_LIMIT_STRICT) != 0);
}

static void compare_limits(struct comparison *comparison)
{
    LIST_EACH (limit, &comparison->base->sections[BLOB_LIMITS]) {
        const struct item *own = NULL;
        LIST_EACH (item, &comparison->candidate->sections[BLOB_LIMITS])
            own = item->record.kind == limit->record.kind ? item : own;
        const char *before =
            comparison_in_base(comparison, describe_item(comparison->arena, limit));
        if (!own)
            comparison_gain(comparison, "limit",
                            text_format(comparison->arena, "no %s%s",
                                        blob_limit_name(limit->record.kind), before),
                            NULL);
        else if (own->record.value > limit->record.value ||
                 limit->record.flags & ~own->record.flags)
            comparison_gain_item(comparison, "limit", own, 0, before);
    }
}

static void add_needs(struct arena *arena, const struct decoded *decoded, text_list *needs)
{
    LIST_EACH (limit, &decoded->sections[BLOB_LIMITS]) {
        unsigned need = blob_record_needs(BLOB_LIMITS, limit->record.kind);
        if (need & BLOB_NEEDS_TIMER)
            LIST_PUSH(arena, needs,
                      "for the timeout: bulle-supervisor, and a delegated cgroup, Linux 6.12 or "
                      "user namespaces");
        if (need & BLOB_NEEDS_CGROUP)
            LIST_PUSH(arena, needs,
                      text_format(arena, "for %s: bulle-supervisor and a delegated cgroup%s",
                                  blob_limit_name(limit->record.kind),
                                  limit->record.flags & BLOB_LIMIT_STRICT
                                      ? ""
                                      : "; without the cgroup it runs, and warns"));
    }
}

const struct section_type section_limits = {
    .section = BLOB_LIMITS,
    .describe = describe,
    .heading = "limits",
    .json_key = "limits",
    .convert = convert_limit,
    .compare = compare_limits,
    .add_needs = add_needs,
};
