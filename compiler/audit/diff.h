/* The listing of bullec diff. */
#pragma once

#include "compiler/host/json.h"
#include "compiler/model/compare.h"

struct difference {
    gain_list gained, lost;
};

struct difference diff_blobs(struct arena *arena, const struct decoded *old,
                             const struct decoded *new);
void diff_text(struct buffer *text, const struct difference *difference);
/* diff_markdown.c */
void diff_markdown(struct buffer *text, const struct difference *difference);
json_t *diff_json(struct arena *arena, const struct difference *difference);
