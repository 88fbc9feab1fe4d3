/* Rights by path, where a right on a directory holds for all that is below it. The paths in one
 * set are clean, and all absolute or all relative. The zero value is an empty set. */
#pragma once

#include "stub/system/containers/table.h"

struct coverage {
    struct table paths;
};

void coverage_add(struct arena *arena, struct coverage *coverage, const char *path,
                  unsigned rights);
unsigned coverage_at(const struct coverage *coverage, const char *path);
