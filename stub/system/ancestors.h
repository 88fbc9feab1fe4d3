/* The directories above a directory, by identity. They are found through "..", so a symlink or a
 * second mount cannot disguise one. These return 1 for yes, 0 for no, or -1 with errno set. */
#pragma once

#include "stub/system/identity.h"

/* Calls `visit` with `start`, which is relative to the open `directory`, and then with each
 * directory above it, until it returns true. The climb ends at one that cannot be searched. */
int ancestors_find(int directory, const char *start,
                   bool (*visit)(struct identity ancestor, void *context), void *context);
/* Whether `start` is `outer`, or lies below it. */
int ancestors_include(int directory, const char *start, struct identity outer);
