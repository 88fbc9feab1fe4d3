/* The usual places for credentials. */
#pragma once

#include "compiler/host/roots.h"

extern const struct place credential_places[];
extern const size_t credential_place_count;

/* The first of them that exists at or below a real directory, or NULL. */
const char *credentials_below(struct host *host, const struct roots *roots, const char *directory);
/* Whether a real path is one of them, or inside one. */
bool credentials_include(struct host *host, const struct roots *roots, const char *path);
/* Either: whether a grant of a real path would give any of them away. */
bool credentials_overlap(struct host *host, const struct roots *roots, const char *path);
/* `credential_place_count` is this for the machine that we run on. */
size_t credential_place_count_for(enum blob_target target);
