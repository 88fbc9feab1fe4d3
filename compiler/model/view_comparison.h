/* What a bubble's view gains over another, or over none. */
#pragma once

#include "compiler/model/compare.h"

void compare_views(struct comparison *comparison);
