/* The home that a private view shows: a directory under $STATE, which outlasts the run. All that is
 * in it was written by earlier commands, so no link in it is ever followed. */
#pragma once

#include "stub/exec/launch.h"
#include "stub/supervisor/path_list.h"
#include "stub/system/private_places.h"

struct kept_home {
    char name[KEPT_HOME_NAME_SIZE];
    const char *path; /* of the home on the host, for messages */
    int directory; /* the one that holds it, locked until the view stands; -1 if it is not kept */
    int home;
    const char *earlier; /* the last launch's list of what it made, with a NUL after each path */
    size_t earlier_size;
    /* Relative to the home. A directory with no mount on it ends with a slash: a command can
     * replace that one, and what it puts there is not ours to remove. */
    struct path_list *made;
};

/* Before any hole is cut, since one could cover it. Dies if it is damaged or its disk is full. */
void kept_home_open(struct launch *launch, struct kept_home *kept);
/* Whether the last launch made this path. */
bool kept_home_made_earlier(const struct kept_home *kept, const char *path, bool is_directory);
/* Removes what only earlier launches needed, and records what this one made. */
void kept_home_finish(struct kept_home *kept, bool can_see_other_runs, int front);
/* With errno set. */
_Noreturn void kept_home_fail(const struct kept_home *kept, const char *path);
