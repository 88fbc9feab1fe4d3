/* Between the parts of compare_gains. */
#pragma once

#include "compiler/audit/compare.h"

struct comparison {
    struct arena *arena;
    const struct decoded *base, *candidate;
    gain_list gains;
    bool backwards; /* the base is the newer blob, so each gain is read as a loss */
};

void comparison_gain(struct comparison *comparison, const char *topic, const char *text,
                     const struct origin *origin);
void comparison_gain_item(struct comparison *comparison, const char *topic, const struct item *item,
                          unsigned rights, const char *remark);

/* The gain is that the candidate lacks this restriction of the base's. */
void comparison_gain_lifted(struct comparison *comparison, const char *topic,
                            const char *restriction);

/* compare_isolation.c */
void compare_network(struct comparison *comparison);
void compare_holes(struct comparison *comparison);
void compare_views(struct comparison *comparison);
