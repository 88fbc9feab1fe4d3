/* The search of a whole tree for a hole with "**". All of a blob's holes share one pass over each
 * tree, and a later pass reads only the directories that have changed. */
#pragma once

#include "stub/blob/blob.h"
#include "stub/system/containers/table.h"
#include "stub/system/containers/text.h"

struct tree_search {
    struct arena *arena;
    text_list names;                 /* the patterns that follow "**" in the blob's holes */
    bool first_bytes[UINT8_MAX + 1]; /* with which a name must start to match one of them */
    struct table results;            /* of this pass, by the top's path */
    struct table tops;               /* what the latest pass read, by the same */
};

struct tree_failure {
    const char *path;
    int error;
};

struct tree_result {
    text_list paths; /* relative to the top, each with a last part that matches one of the names */
    LIST(struct tree_failure) failures;
};

struct tree_search tree_search_start(struct arena *arena, const struct blob *blob);
/* `top` is a real path. No link is followed. */
const struct tree_result *tree_search_run(struct tree_search *search, const char *top);
/* The trees may have changed since. */
void tree_search_begin_pass(struct tree_search *search);
