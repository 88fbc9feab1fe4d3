/* Shares independent jobs among a few threads, for work that is mostly system calls. */
#pragma once

#include "stub/system/containers/arena.h"

/* Calls `work` once with each number below `count`, and returns when all calls have. Each call gets
 * an arena that no other thread is using, whose memory ends up in `arena`. A few jobs start no
 * thread. Nor can one be started after a pid namespace has been unshared; the caller then does all.
 */
void workers_run(struct arena *arena, size_t count,
                 void (*work)(struct arena *arena, size_t number, void *context), void *context);
