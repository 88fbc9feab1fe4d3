/* Reads glibc's /etc/ld.so.cache. */
#pragma once

#include "compiler/resolve/object.h"

/* Every path listed for a library's name that `needer` could load, in the cache's order: there is
 * one for each level of processor. None if the bytes are not a cache. */
text_list loader_cache_find(struct arena *arena, const char *bytes, size_t size, const char *name,
                            const struct object *needer);
