/* Temporary directories for one run or one job. They are kept as fresh/OWNER/NUMBER among the
 * user's others. The owner's directory is locked while it lives, so that the next run can remove
 * those of a supervisor that was killed. */
#pragma once

#include "stub/exec/launch.h"

struct fresh_temp {
    int parent, directory; /* "fresh", and the owner's; the second is 0 if there is none */
    const char *name, *path;
    unsigned made;
};

/* If this process dies of a failure, it removes them all first. */
void fresh_temp_open(struct launch *launch, struct fresh_temp *fresh);
/* Returns the new directory's number. */
unsigned fresh_temp_make(const struct launch *launch, struct fresh_temp *fresh);
/* Makes it the launch's $TMP. */
void fresh_temp_use(struct launch *launch, const struct fresh_temp *fresh, unsigned number);
/* With `only_if_empty` it takes no time, and returns whether that was enough. */
bool fresh_temp_remove(const struct fresh_temp *fresh, unsigned number, bool only_if_empty);
void fresh_temp_remove_all(const struct fresh_temp *fresh);
