#include "compiler/resolve/coverage.h"

#include <string.h>

/* "/" is kept as "", so that it is a prefix like any other. */
void coverage_add(struct arena *arena, struct coverage *coverage, const char *path, unsigned rights)
{
    unsigned *held =
        table_value(arena, &coverage->paths, strcmp(path, "/") == 0 ? "" : path, sizeof *held);
    *held |= rights;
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
