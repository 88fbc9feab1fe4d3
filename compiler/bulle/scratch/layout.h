/* What is known to be plain data in a git directory. Anything else may name a program, a file to
 * overwrite or another repository, in this version of git or a later one. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* The kinds of directory in a clone. */
enum zone {
    IN_FILES, /* outside any .git */
    IN_GIT,   /* the top of a git directory: a .git, or a submodule's or a worktree's */
    IN_OBJECTS,
    IN_OBJECT_INFO,
    IN_INFO,
    IN_HOOKS,
    IN_LFS,
    IN_SEQUENCER,
    IN_REBASE_MERGE,
    IN_REBASE_APPLY,
    IN_DATA,         /* any name may be data here: a branch may be called "config" */
    IN_REPOSITORIES, /* modules/ or worktrees/, or part of a submodule's name that has slashes */
    IN_EMPTY,        /* git init makes it, but nothing in it is data */
    IN_UNKNOWN,
};

/* The zone of the open directory `directory`, which is called `name` in one of the zone `above`. */
enum zone layout_zone_of(enum zone above, const char *name, int directory);
/* Whether this entry of a directory in a .git may stay. A directory's own entries are not judged.
 */
bool layout_is_data(enum zone zone, int directory, const char *name, const struct stat *status);
/* Whether git would take this open directory for a repository's own, whatever its name. */
bool layout_is_git_directory(int directory);
