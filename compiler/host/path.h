/* Whether one path lies within another, as text. Nothing here looks at the file system. */
#pragma once

#include "stub/system/containers/path.h"

bool path_within(const char *directory, const char *path);
/* Whether either is within the other. */
bool path_overlap(const char *a, const char *b);
/* `directories` ends with NULL. */
bool path_within_any(const char *const *directories, const char *path);
