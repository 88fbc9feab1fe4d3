/* git's index: what it lists, and the first one of a clone. */
#pragma once

#include "compiler/bulle/scratch/git.h"

struct index_entry {
    const char *path, *object; /* the second is in hexadecimal */
    unsigned mode;
    bool is_submodule, is_unmerged;
    bool is_skipped; /* left out of a sparse checkout, or marked so by hand */
    bool is_assumed_unchanged;
};

struct index_listing {
    LIST(struct index_entry) entries;
    text_list untracked; /* a repository among them ends with a slash */
};

/* With `with_untracked`, also the files that are neither tracked nor ignored. */
bool index_list(const struct scratch *scratch, enum git_side side, bool with_untracked,
                struct index_listing *listing);
/* Sets `objection` to why git must not use the index of `git`, a git directory in the clone, or to
 * NULL. False after an error. */
bool index_check(const struct scratch *scratch, const char *git, const char **objection);
/* Whether a sparse checkout was made with `git`, a git directory in the clone. */
bool index_has_sparse_patterns(const struct scratch *scratch, const char *git);
/* What the user can run to get a new index there. */
const char *index_command_to_remake(const struct scratch *scratch, const char *git);
/* Gives a new clone an index of its HEAD. A file that was copied from the origin counts as
 * unchanged if it does there, so git need not read it, nor have the filter that made it. */
bool index_create(const struct scratch *scratch, const struct index_listing *origin);
