/* Translates a bubble-agent run into the one policy model: a layer of grants and variables, and the
 * steps that lay the grants out as a view. */
#pragma once

#include "compiler/merge/policy.h"
#include "grammar/bubble/bubble.h"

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
/* Drops the fresh /var/tmp if it would stand in the way of a link at this absolute path. */
void bubble_make_way_for_link(struct bubble *bubble, const char *path);

/* bubble_config.c */
bool bubble_read_config(struct bubble *bubble, const char *path, bool may_be_missing);
/* bubble_mistakes.c */
void bubble_warn_of_mistakes(struct bubble *bubble, const struct bubble_line *line,
                             bool sets_variable);
