/* Git LFS keeps a file's bytes outside git's objects, so a clone or a fetch does not bring them.
 * They are copied here as files, with git-lfs itself never run. */
#pragma once

#include "compiler/bulle/scratch/scratch.h"

/* Those of HEAD, so that the command can check its files out again. `git` is the origin's. */
bool lfs_copy_to_clone(struct scratch *scratch, const char *git);
/* Those of the fetched commits up to `commit` that `known`, which may be "", does not reach. */
bool lfs_copy_to_origin(struct scratch *scratch, const char *commit, const char *known);
