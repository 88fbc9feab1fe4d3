/* Turns a blob's rules into a Landlock ruleset. */
#pragma once

#include "stub/launch.h"

/* Returns the ruleset's descriptor. Every right that the kernel has is handled, and so denied
 * unless a rule grants it. */
int landlock_build(struct launch *launch);
