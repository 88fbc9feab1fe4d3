/* The worktrees of the repositories that a command can write.
 *
 * Git takes a worktree whose .git it cannot find for deleted, and prunes its record, with its index
 * and HEAD. So a private view must have something at each of those paths. */
#pragma once

#include "stub/exec/launch.h"
#include "stub/supervisor/path_list.h"

/* The real path of each, and the one in its record, which may pass a link. Only a repository at the
 * top of a write grant counts. */
struct path_list *worktrees_find(struct launch *launch);
