#include "stub/blob/names_index.h"

#include "stub/blob/names.h"

#include <string.h>

static size_t count_slots(const struct blob *blob)
{
    return 2 * blob->counts[BLOB_ENVIRONMENT] + 1;
}

size_t names_index_size(const struct blob *blob)
{
    return (count_slots(blob) + blob->counts[BLOB_ENVIRONMENT] + 1) * sizeof(struct names_entry);
}

struct names_entry *names_index_slot(const struct names_index *index, const char *name)
{
    uint32_t hash = 0x811C9DC5; /* FNV-1a */
    for (const char *at = name; *at && *at != '='; at++)
        hash = (hash ^ (uint8_t)*at) * 0x01000193;
    size_t at = hash % index->slot_count;
    while (index->slots[at].text && !names_equal(index->slots[at].text, name))
        at = (at + 1) % index->slot_count;
    return &index->slots[at];
}

/* A secret-shaped name matches in either case, so it cannot be looked up either. */
static bool is_glob(const struct blob_record *record)
{
    return record->kind != BLOB_ENV_SET &&
           (record->flags & BLOB_ENV_SECRET || names_is_glob(record->data));
}

struct names_index names_index_build(const struct blob *blob, void *memory)
{
    struct names_entry *slots = memory, *next_glob = slots + count_slots(blob);
    struct names_index index = {slots, next_glob, count_slots(blob)};
    uint32_t position = 0;
    /* A new page that is read before it is written would fault twice. */
    memset(slots, 0, index.slot_count * sizeof *slots);
    BLOB_EACH (record, blob, BLOB_ENVIRONMENT) {
        struct names_entry entry = {record.data, position++, (uint16_t)record.flags,
                                    (uint8_t)record.kind, false};
        if (record.kind == BLOB_ENV_SEARCH)
            continue;
        struct names_entry *slot =
            is_glob(&record) ? next_glob++ : names_index_slot(&index, record.data);
        if (!slot->text)
            *slot = entry;
    }
    return index;
}

const struct names_entry *names_index_decide(const struct names_index *index, const char *name)
{
    const struct names_entry *exact = names_index_slot(index, name);
    for (const struct names_entry *glob = index->globs;
         glob->text && (!exact->text || glob->position < exact->position); glob++)
        if (names_match(glob->text, name, glob->flags & BLOB_ENV_SECRET))
            return glob;
    return exact->text ? exact : NULL;
}
