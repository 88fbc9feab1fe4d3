/* Merges the lines of files that both sides changed, with git's own three-way merge. However many
 * there are, it takes four git processes. */
#pragma once

#include "compiler/bulle/scratch/archive.h"

struct line_merge {
    const char *path;
    struct version base, scratch, origin;
    struct version merged; /* the caller sets its mode, and the merge the rest */
    const char *conflict;  /* why there is no merged version, or NULL */
};

typedef LIST(struct line_merge) line_merge_list;

/* False after an error, which a conflict is not. */
bool line_merge_all(struct scratch *scratch, line_merge_list *merges);
