/* DSHM: a /dev/shm that the command can write, and whose changes the host does not see. */
#include "compiler/model/sections.h"

static const char *describe(struct arena *arena, const struct item *item)
{
    (void)arena, (void)item;
    return "a writable /dev/shm of its own";
}

static void add_json(struct arena *arena, const struct decoded *decoded, json_t *json)
{
    (void)arena;
    json_object_set_new(json, "own_shared_memory",
                        json_boolean(decoded_first(decoded, BLOB_SHARED_MEMORY)));
}

/* It is gone when the run ends, so it only adds to a policy that could write nowhere. */
static void compare(struct comparison *comparison)
{
    const struct item *own = decoded_first(comparison->candidate, BLOB_SHARED_MEMORY);
    bool could_write = decoded_first(comparison->base, BLOB_SHARED_MEMORY);
    LIST_EACH (rule, &comparison->base->sections[BLOB_RULES])
        could_write |= rule->record.flags & BLOB_WRITE && !(rule->record.flags & BLOB_SKIP_MISSING);
    if (own && !could_write)
        comparison_gain_item(comparison, "path", own, 0, "");
}

static void add_needs(struct arena *arena, const struct decoded *decoded, text_list *needs)
{
    section_add_namespace_need(arena, &decoded->sections[BLOB_SHARED_MEMORY], needs);
}

const struct section_type section_shared_memory = {
    .section = BLOB_SHARED_MEMORY,
    .describe = describe,
    .heading = "shared memory",
    .short_heading = "shared memory",
    .add_json = add_json,
    .compare = compare,
    .add_needs = add_needs,
};
