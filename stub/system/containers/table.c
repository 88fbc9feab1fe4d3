#include "stub/system/containers/table.h"

#include <stdint.h>
#include <string.h>

struct table_slot {
    const char *key;
    uint32_t size, hash;
    void *value;
};

/* FNV-1a, folded so that the high bits reach the index. */
static uint32_t hash_of(const char *key, size_t size)
{
    uint64_t hash = 0xCBF29CE484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (uint8_t)key[i]) * 0x100000001B3;
    return (uint32_t)(hash ^ hash >> 32);
}

static struct table_slot *probe(const struct table *table, const char *key, size_t size,
                                uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct table_slot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->key ||
            (slot->hash == hash && slot->size == size && !memcmp(slot->key, key, size)))
            return slot;
    }
}

static void grow(struct arena *arena, struct table *table)
{
    struct table old = *table;
    table->capacity = old.capacity ? old.capacity * 4 : 16;
    table->slots = arena_allocate(arena, table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        const struct table_slot *slot = &old.slots[i];
        if (slot->key)
            *probe(table, slot->key, slot->size, slot->hash) = *slot;
    }
}

void *table_find(const struct table *table, const char *key, size_t size)
{
    return table->count ? probe(table, key, size, hash_of(key, size))->value : NULL;
}

void **table_enter(struct arena *arena, struct table *table, const char *key, size_t size)
{
    if (table->count * 4 >= table->capacity * 3)
        grow(arena, table);
    uint32_t hash = hash_of(key, size);
    struct table_slot *slot = probe(table, key, size, hash);
    if (!slot->key) {
        *slot = (struct table_slot){.key = key, .size = (uint32_t)size, .hash = hash};
        table->count++;
    }
    return &slot->value;
}

void *table_value(struct arena *arena, struct table *table, const char *key, size_t value_size)
{
    void **slot = table_enter(arena, table, key, strlen(key));
    return *slot = *slot ? *slot : arena_allocate(arena, 1, value_size);
}

bool table_add(struct arena *arena, struct table *table, const char *key)
{
    size_t before = table->count;
    *table_enter(arena, table, key, strlen(key)) = table;
    return table->count > before;
}
