/* Translates a bubble-agent run into the one policy model: a layer of grants and variables, and the
 * steps that lay the grants out as a view. */
#pragma once

#include "compiler/merge/policy.h"

struct bubble {
    struct host *host;
    struct arena *arena;
    struct policy *policy;
    struct layer *layer;
    bool strict;
};

void bubble_set(struct bubble *bubble, enum setting_key key, const char *value,
                struct location where);
/* These take path entries. */
void bubble_step(struct bubble *bubble, enum blob_view kind, const char *path,
                 struct location where);
void bubble_bind(struct bubble *bubble, enum setting_key key, const char *source,
                 const char *destination, struct location where);

/* bubble_config.c */
bool bubble_read_config(struct bubble *bubble, const char *path, bool may_be_missing);
