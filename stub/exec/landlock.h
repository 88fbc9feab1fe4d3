/* Turns a blob's rules into a Landlock ruleset, which is kept in the launch. */
#pragma once

#include "stub/exec/launch.h"

/* An empty ruleset. Every right that the kernel has is handled, and so denied unless granted. */
void landlock_start(struct launch *launch);
/* Grants some of BLOB_RIGHTS on a file or a directory. */
void landlock_grant(const struct launch *launch, int descriptor, unsigned rights);
/* Starts the ruleset, and adds all that the blob grants. */
void landlock_build(struct launch *launch);

/* linux.c: drops capabilities, enters the ruleset and installs the filter. */
void launch_confine(const struct launch *launch);
/* The rest of launch_confine_and_exec, for a ruleset that is built already. */
_Noreturn void launch_enter_ruleset_and_exec(struct launch *launch);
