/* Scratch workspaces: a run in a clone, reviewed before anything reaches the repository.
 *
 *   ID/NAME      the clone, which is all that the command can write
 *   ID/.record   the origin and the point to compare with; locked while in use
 *   ID/.config   the clone's git configuration as it was made
 *   ID/.saved-N  during a pull, the origin's files as they were */
#pragma once

#include "compiler/emit/compile.h"
#include "compiler/host/run.h"
#include "compiler/source/config.h"

struct scratch {
    struct host *host;
    const char *id, *directory, *clone, *origin;
    const char *base_commit, *base_tree; /* HEAD, and the files, when it was made or last pulled */
    setting_list holes;                  /* for the clone, beside the policy's own */
    text_list hidden;                    /* the paths in the origin that are not carried over */
    text_list covered_directories; /* holes that need something to cover, even if git has no files
                                      there */
};

/* store.c */
const char *scratch_store(struct host *host, const struct config *config);
/* Makes the directory, and holds its lock until we exit. */
bool scratch_reserve(struct scratch *scratch, const char *store);
bool scratch_write(const struct scratch *scratch, const char *name, const char *text);
bool scratch_save(const struct scratch *scratch);
const char *scratch_file(const struct scratch *scratch, const char *name);
const char *scratch_clone_path(const struct scratch *scratch);
void scratch_list(struct host *host, const char *store);
/* `id` may be a prefix, or NULL for the only one of this repository. */
bool scratch_open(struct host *host, const char *store, const char *id, struct scratch *scratch);

/* create.c */
/* Finds the repository that `directory` is in. */
bool scratch_start(struct host *host, const char *directory, struct scratch *scratch);
/* Nothing is left after a failure. */
bool scratch_create(struct scratch *scratch, const char *store);

/* holes.c: fills in the three lists. */
bool scratch_survey_holes(struct scratch *scratch, const struct policy *policy);

/* copy.c: these follow no link below `top`, an open directory. */
/* Copies a file or a link, in place of whatever is there. False with errno set. */
bool scratch_copy(struct arena *arena, const char *source, int top, const char *path);
/* Removes a file, a link or an empty directory, if there is one. */
void scratch_unlink(struct arena *arena, int top, const char *path);

/* apply.c */
/* The paths at which a tree differs from the scratch's base. */
struct scratch_changes {
    text_list added, replaced; /* the second has the deleted too */
    struct table deleted;
};

bool scratch_list_changes(const struct scratch *scratch, const char *tree,
                          struct scratch_changes *changes);
/* Whether something of the user's stands where the tree has a new file or directory. */
bool scratch_would_clash(const struct scratch *scratch, const struct scratch_changes *changes);
/* Applies the patch with those changes in the origin, or else puts the files back. */
bool scratch_apply(const struct scratch *scratch, const struct scratch_changes *changes,
                   const char *patch);

/* tree.c */
/* Changes if any file, ref, stash or object does. 0 if something could not be read. */
uint64_t scratch_fingerprint(const struct scratch *scratch);
/* Removes all that could make git run something, or reach outside the clone. */
bool scratch_disarm(const struct scratch *scratch);

/* git.c */
enum git_side { GIT_IN_ORIGIN, GIT_IN_CLONE, GIT_IN_SNAPSHOT };

struct run scratch_git_command(const struct scratch *scratch, enum git_side side,
                               const char *const *words);
/* Returns its output, or NULL if it failed. */
const struct buffer *scratch_git(const struct scratch *scratch, enum git_side side,
                                 const char *const *words);
/* The items in the output of a git command with -z; none for NULL. */
text_list scratch_git_items(struct arena *arena, const struct buffer *output);
/* Its first line, or NULL. */
const char *scratch_git_line(const struct scratch *scratch, enum git_side side,
                             const char *const *words);
/* The clone's files as a tree, committed or not; NULL after an error. */
const char *scratch_snapshot(const struct scratch *scratch);
/* Names the submodules and nested repositories that hold files, which no snapshot has. Returns
 * whether there is any. */
bool scratch_note_left_out(const struct scratch *scratch);
/* The same, for a new clone that differs from its HEAD only at these paths. */
const char *scratch_first_snapshot(const struct scratch *scratch, const text_list *changed);

/* review.c and pull.c: these take a disarmed scratch. */
bool scratch_diff(struct scratch *scratch);
/* Names the work that a pull does not bring, short of ignored files. Returns whether there is any.
 */
bool scratch_note_unpulled(const struct scratch *scratch);
bool scratch_shell(struct scratch *scratch);
bool scratch_wipe(struct scratch *scratch);
bool scratch_pull(struct scratch *scratch);
/* Asks what to do until the answer is to keep or to wipe it. Returns whether it is still there. */
bool scratch_review(struct scratch *scratch, int terminal);
