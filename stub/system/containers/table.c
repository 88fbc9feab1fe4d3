/* A hash trie: each entry has two children, and the next bit of a key's hash chooses one. It
 * never grows by copying, which in an arena would leave every earlier size behind. */
#include "stub/system/containers/table.h"

#include <stdint.h>
#include <string.h>

struct table_entry {
    struct table_entry *children[2];
    const char *key;
    uint32_t size, hash;
    void *value;
};

/* Multiplies by 2^64 over the golden ratio, and folds the high bits, which mix best, into the low.
 */
static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 32;
}

static uint32_t hash_of(const char *key, size_t size)
{
    uint64_t hash = size, word = 0;
    for (; size >= sizeof word; key += sizeof word, size -= sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = mix(hash, word);
    }
    while (size--)
        word = word << 8 | (uint8_t)key[size];
    return (uint32_t)mix(hash, word);
}

/* The pointer to the key's entry, or the NULL pointer where that entry belongs. */
static struct table_entry **search(struct table_entry **at, const char *key, size_t size,
                                   uint32_t hash)
{
    for (uint32_t bits = hash; *at; bits >>= 1) {
        if ((*at)->hash == hash && (*at)->size == size && !memcmp((*at)->key, key, size))
            break;
        at = &(*at)->children[bits & 1];
    }
    return at;
}

void *table_find(const struct table *table, const char *key, size_t size)
{
    struct table_entry *root = table->root;
    const struct table_entry *entry = root ? *search(&root, key, size, hash_of(key, size)) : NULL;
    return entry ? entry->value : NULL;
}

void **table_enter(struct arena *arena, struct table *table, const char *key, size_t size)
{
    uint32_t hash = hash_of(key, size);
    struct table_entry **entry = search(&table->root, key, size, hash);
    if (!*entry) {
        *entry = ARENA_NEW(arena, struct table_entry);
        **entry = (struct table_entry){.key = key, .size = (uint32_t)size, .hash = hash};
        table->count++;
    }
    return &(*entry)->value;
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
