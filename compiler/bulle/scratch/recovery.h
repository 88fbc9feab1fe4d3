/* The lock on an origin, and the recovery of the journals that dead processes left under it. */
#pragma once

#include "compiler/bulle/scratch/scratch.h"

/* Waits for the lock on the origin's directory, LOCK_EX or LOCK_SH, and recovers every pull into
 * it. Returns the descriptor that holds the lock, or -1 after reporting. */
int recovery_hold_origin(const struct scratch *scratch, int kind);
/* Recovers each journal in the store whose process has died. A failure is told, but is not ours.
 * `except` is an origin that the caller will hold, or NULL. */
void recovery_run_all(struct host *host, const char *store, const char *except);
