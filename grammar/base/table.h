/* A hash table from byte strings to pointers. The zero value is an empty table. It has no
 * iteration, so its order can never leak into our output. */
#pragma once

#include "grammar/base/arena.h"

struct table {
    struct table_slot *slots;
    size_t count, capacity;
};

void *table_find(const struct table *table, const char *key, size_t size);
/* Returns where the key's value is kept, NULL there if it is new. The key is not copied. */
void **table_enter(struct arena *arena, struct table *table, const char *key, size_t size);
