/* What the clone holds that the base does not. It is found from the files themselves, so nothing
 * that the command told git can hide a change. git only says which new files are ignored. */
#pragma once

#include "compiler/bulle/scratch/base.h"

struct changes {
    struct base base;
    change_list list; /* sorted, with each new version in the archive */
    /* New things that stay in the clone. */
    text_list ignored, repositories, special;
    /* Files that git is told to skip, as in a sparse checkout, and that the clone lacks. */
    text_list skipped;
    bool has_git;         /* the origin is a repository, and the clone still is one */
    const char *commit;   /* the clone's HEAD, or "" */
    const char *unmerged; /* a path with an unresolved conflict, or NULL */
};

bool changes_find(struct scratch *scratch, struct changes *changes);

/* left_behind.c: names all that a pull does not bring. False if that is more than ignored files,
 * special or skipped ones, staged versions and tags. */
bool changes_name_left_behind(struct scratch *scratch, const struct changes *changes);
