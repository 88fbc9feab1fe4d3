/* A hash table from byte strings to pointers. The zero value is an empty table. It has no
 * iteration, so its order can never leak into our output. */
#pragma once

#include "stub/system/containers/arena.h"

struct table {
    struct table_entry *root;
    size_t count;
};

void *table_find(const struct table *table, const char *key, size_t size);
/* Returns where the key's value is kept, NULL there if it is new. The key is not copied. */
void **table_enter(struct arena *arena, struct table *table, const char *key, size_t size);
/* Returns the key's value, which starts as `value_size` zeroes. */
void *table_value(struct arena *arena, struct table *table, const char *key, size_t value_size);
/* For a table that is a set of texts. Returns whether this one is new. */
bool table_add(struct arena *arena, struct table *table, const char *key);
