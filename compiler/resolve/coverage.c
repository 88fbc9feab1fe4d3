#include "compiler/resolve/coverage.h"

#include <string.h>

/* "/" is kept as "", so that it is a prefix like any other. */
void coverage_add(struct arena *arena, struct coverage *coverage, const char *path, unsigned rights)
{
    void **slot =
        table_enter(arena, &coverage->paths, path, strcmp(path, "/") == 0 ? 0 : strlen(path));
    if (!*slot)
        *slot = ARENA_NEW(arena, unsigned);
    *(unsigned *)*slot |= rights;
}

unsigned coverage_at(const struct coverage *coverage, const char *path)
{
    unsigned rights = 0;
    for (size_t size = 0;; size += 1 + strcspn(path + size + 1, "/")) {
        const unsigned *here = table_find(&coverage->paths, path, size);
        rights |= here ? *here : 0;
        if (!path[size])
            return rights;
    }
}
