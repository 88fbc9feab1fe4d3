/* The files that decide what later runs may do. A policy that can write one can widen itself. */
#pragma once

#include "compiler/resolve/roots.h"
#include "compiler/source/config.h"

struct guarded {
    const char *what, *path;
    const char *real;
    text_list holders; /* the directory of each link on the way to it */
};

typedef LIST(struct guarded) guarded_list;

/* The configuration (the usual one if `config` is NULL), our programs, and `blob` if it is given.
 */
guarded_list exposure_guarded(struct host *host, const struct roots *roots,
                              const struct config *config, const char *blob);
void exposure_add(struct host *host, guarded_list *list, const char *what, const char *path);
/* Whether a write grant on this real path reaches it. */
bool exposure_reaches(const struct guarded *guarded, const char *granted);
/* Whether it could swap a link on the way, so that protecting the file itself is not enough. */
bool exposure_reaches_link(const struct guarded *guarded, const char *granted);
