/* A job needs a ruleset of its own, for its parameters, its descriptors and its /proc/self, and a
 * ruleset cannot be copied. So a launcher keeps each rule's open file as the stub's code adds it,
 * and adds them again for each job. That costs a sixth of finding them anew. */
#pragma once

#include "stub/exec/launch.h"

/* Forgets those that were kept, and keeps all that are added to this launch from now on. */
void kept_rules_start(struct launch *launch);
/* Closes the launch's ruleset. False if there were not descriptors enough to keep them all. */
bool kept_rules_finish(struct launch *launch);
void kept_rules_forget(void);
/* Starts a ruleset in the launch, with those rules. */
void kept_rules_build(struct launch *launch);
/* Adds one file right to the launch's ruleset, on each path whose rule has it. */
void kept_rules_add_right(const struct launch *launch, uint64_t right);
