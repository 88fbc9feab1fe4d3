/* What a blob gains by the writable directories of its private view: the kept home and the fresh
 * ones. A part of the comparison of PRIV. */
#pragma once

#include "compiler/model/compare.h"

/* For a candidate that has a private view. */
void compare_own_directories(struct comparison *comparison);
/* Whether the blob's view has a /dev/shm of its own whatever the rules grant, or will once linked.
 */
bool decoded_keeps_shared_memory_fresh(const struct decoded *decoded);
