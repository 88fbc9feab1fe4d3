/* The commits of a pull, and the origin's index and HEAD. */
#pragma once

#include "compiler/bulle/scratch/changes.h"
#include "compiler/bulle/scratch/git.h"
#include "compiler/bulle/scratch/journal.h"

/* A move that stays where HEAD is. */
bool history_read_head(const struct scratch *scratch, struct head_move *head);
bool history_moves(const struct head_move *head);
/* Refuses an origin that is in the middle of a merge or the like, and steps in its git directory.
 */
bool history_origin_is_ready(const struct scratch *scratch, const change_list *steps);
/* Refuses a clone that is in the middle of one. */
bool history_clone_is_ready(const struct scratch *scratch, const struct changes *changes);
/* Warns if `commit`, the clone's HEAD, no longer has the base's commit. False after an error. */
bool history_warn_of_dropped(const struct scratch *scratch, const char *commit);
/* Fetches the clone's commits, merges them and sets `head->to`. That adds objects to the origin,
 * but changes no file or ref. */
bool history_plan(struct scratch *scratch, const struct changes *changes, struct head_move *head);
/* Refuses a commit that gives a protected file other bytes than it has in the clone. */
bool history_spares_protected(const struct scratch *scratch, enum git_side side,
                              const char *commit);
/* Gives, as hints, the git commands that merge the clone's HEAD into the origin. */
void history_advise_merge_by_hand(const struct scratch *scratch);
/* Refuses a move that a lock file or a staged change is in the way of. */
bool history_can_move(const struct scratch *scratch, const struct head_move *head);
/* A lock file of git's that is still there after a moment, or NULL. */
const char *history_find_lock(const struct scratch *scratch, const struct head_move *head);
/* Keeps what is staged in other files. It does no harm to an index that has been switched. */
bool history_switch_index(const struct scratch *scratch, const char *from, const char *to);
/* Tells git to skip these again, since it would take files that are missing for deleted. */
bool history_mark_skipped(const struct scratch *scratch, const text_list *paths);
/* Whether the index has what `head->to` does, at each path that the move changes. */
bool history_index_is_switched(const struct scratch *scratch, const struct head_move *head);
/* Fails if HEAD is no longer at `head->from`. */
bool history_move_head(const struct scratch *scratch, const struct head_move *head,
                       const char *reason);
/* False after an error. */
bool history_is_ancestor(const struct scratch *scratch, const char *older, const char *newer,
                         bool *answer);
/* The commit, or the empty tree for "". NULL after an error. */
const char *history_tree_of(const struct scratch *scratch, enum git_side side, const char *commit);
/* The same for the base's commit. It refuses a clone that has lost it. */
const char *history_start_tree(const struct scratch *scratch, enum git_side side);
/* Adds the paths at which two commits or trees differ. False after an error. */
bool history_changed_paths(const struct scratch *scratch, enum git_side side, const char *from,
                           const char *to, struct table *paths);

/* old_index.c: sets `head->staged` and `head->skipped` for a pull that can move. */
bool history_record_index(const struct scratch *scratch, struct head_move *head);
/* Gives an undo those of its pull. It warns if git has since pruned the staged tree. */
bool history_recall_index(const struct scratch *scratch, const struct head_move *pull,
                          struct head_move *undo);

/* protected.c: the protected paths at which the new commits differ from the clone's files, which
 * the command could not write. `side` says whose objects are read. */
bool history_find_protected(const struct scratch *scratch, enum git_side side, const char *commit,
                            text_list *paths);
