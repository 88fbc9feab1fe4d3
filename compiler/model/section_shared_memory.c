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

static bool can_read_hosts_files(const struct decoded *decoded)
{
    LIST_EACH (rule, &decoded->sections[BLOB_RULES])
        if (!rule->parameter && !rule->record.root && path_within(rule->record.data, "dev/shm"))
            return !decoded_first(decoded, BLOB_PRIVATE) && !decoded_first(decoded, BLOB_VIEW);
    return false;
}

static bool writes_at(const struct item *rule, bool (*is_placed)(const char *, const char *))
{
    return rule->record.flags & BLOB_WRITE && !rule->record.root &&
           is_placed("dev/shm", rule->record.data);
}

/* A write grant in the host's keeps that one in place. */
static const struct item *cover_of(const struct decoded *decoded)
{
    LIST_EACH (rule, &decoded->sections[BLOB_RULES])
        if (!rule->parameter && writes_at(rule, path_within))
            return NULL;
    return decoded_first(decoded, BLOB_SHARED_MEMORY);
}

/* It is gone when the run ends, so it only adds to a policy that could write nowhere, or could not
 * read the host's files, which show through it. */
static void compare(struct comparison *comparison)
{
    const struct item *base = cover_of(comparison->base), *own = cover_of(comparison->candidate);
    if (own && !base &&
        !(decoded_always_grants(comparison->base, BLOB_WRITE) &&
          can_read_hosts_files(comparison->base)))
        comparison_gain_item(comparison, "path", own, 0, "");
    LIST_EACH (rule, &comparison->candidate->sections[BLOB_RULES])
        if (base && (!own || rule->parameter) && writes_at(rule, path_overlap))
            comparison_gain_item(comparison, "path", rule, BLOB_WRITE, " (the host's /dev/shm)");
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
