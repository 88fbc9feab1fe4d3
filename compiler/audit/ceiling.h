/* A ceiling: a blob that says the most that others may allow. bulle-audit(7) says how holding a
 * blob to one differs from diff. */
#pragma once

#include "compiler/model/compare.h"

struct ceiling {
    struct decoded stored;
    const char *workspace;        /* for linking it; NULL for the current directory */
    const struct decoded *linked; /* once a linked blob has been held to it */
};

bool ceiling_load(struct host *host, const char *path, const char *workspace,
                  struct ceiling *ceiling);

/* Finds what a blob allows beyond the ceiling. With `roots` the answer is for a launch that binds
 * those, and with NULL for every machine. A portable ceiling is linked here to judge a linked blob,
 * and false means that this failed. */
bool ceiling_find_excess(struct host *host, struct ceiling *ceiling, const struct decoded *blob,
                         const struct roots *roots, gain_list *excess);
