/* What a blob gains by the writable directories of its private view: the kept home and the fresh
 * ones. A part of the comparison of PRIV. */
#pragma once

#include "compiler/model/compare.h"

/* For a candidate that has a private view. */
void compare_own_directories(struct comparison *comparison);
