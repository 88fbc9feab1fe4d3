/* Takes a journal's steps in the origin's files, or takes them back.
 *
 * Each new version changes places with the old one in one rename, and what came out is compared
 * with what the plan expected. So an edit is never overwritten: at worst it is moved into the
 * staging directory, from where it is put back. That directory also shows how far each step has
 * come, so all of these can be run again after a crash. */
#pragma once

#include "compiler/bulle/scratch/staging.h"

/* False after reporting an error, or an edit that the plan did not know of. */
bool steps_take(struct staging *staging);
/* Whether the origin still has what every step put there. It names each path that differs. */
bool steps_are_in_place(struct staging *staging);
/* After either of these, the staging directory holds only what the archive does, and may be
 * removed. The first is for steps that were all taken. */
bool steps_finish(struct staging *staging);
bool steps_revert(struct staging *staging);
