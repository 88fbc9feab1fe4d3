/* Merges changes with the origin as it is now, three ways, on raw bytes and modes. The origin is
 * only read. */
#pragma once

#include "compiler/bulle/scratch/archive.h"

struct plan {
    /* Sorted. `before` is what the origin has, and `after` what it is to have. */
    change_list steps;
    text_list conflicts;        /* each a path and a cause */
    text_list kept_directories; /* deleted by the changes, but holding other files in the origin */
};

/* Without `merges`, a file that the origin has changed in any way is a conflict. False after an
 * error, which a conflict is not. */
bool plan_make(struct scratch *scratch, const change_list *changes, bool merges, struct plan *plan);
