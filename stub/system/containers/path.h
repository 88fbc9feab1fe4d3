/* Paths as text. Nothing here looks at the file system. */
#pragma once

#include "stub/system/containers/text.h"

/* `name` itself if it is absolute; `directory` itself if `name` is empty. */
const char *path_join(struct arena *arena, const char *directory, const char *name);
/* For one name, which need not end with a NUL. */
const char *path_join_name(struct arena *arena, const char *directory, const char *name,
                           size_t name_size);
const char *path_parent(struct arena *arena, const char *path);
const char *path_name(const char *path);
/* Drops "." and repeated slashes, and cancels ".." against the part before it. */
const char *path_tidy(struct arena *arena, const char *path);
/* Orders clean paths so that a directory is followed at once by all that is below it. */
int path_compare(const char *a, const char *b);
