/* Git LFS keeps a file's bytes outside git's objects, so a clone or a fetch does not bring them.
 * They are copied here as files, with git-lfs itself never run. */
#pragma once

#include "compiler/bulle/scratch/scratch.h"

/* The objects that the pointers among `blobs` name. Those are as git cat-file --batch prints them.
 */
text_list lfs_find_names(struct arena *arena, const struct buffer *blobs);
/* Those of HEAD, so that the command can check its files out again. `git` is the origin's. */
bool lfs_copy_to_clone(struct scratch *scratch, const char *git);
/* Those of the fetched commits up to `commit` that `known`, which may be "", does not reach. */
bool lfs_copy_to_origin(struct scratch *scratch, const char *commit, const char *known);
/* Where git lfs fetch finds the clone's objects, as a word that needs no quotes; NULL if it has
 * none. */
const char *lfs_clone_url(const struct scratch *scratch);
