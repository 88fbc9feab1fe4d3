/* The paths that a place in an assertion stands for: those for any user, and those that the links
 * in it lead to on this machine. */
#pragma once

#include "compiler/model/evaluator.h"

/* Where a place in home or an XDG directory usually is, whoever the user, with a newline for the
 * user's name. An absolute place is itself, and one in the workspace or $TMP has none. */
text_list assertion_paths_for_any_user(struct arena *arena, const struct evaluator *evaluator,
                                       struct place place);

struct linked_path {
    const char *real;
    const char *link; /* the symlink or hard link that leads there */
};

typedef LIST(struct linked_path) linked_path_list;

/* What the symlinks at any depth below a real path lead to outside it, and the granted files that
 * have a hard link there. Adds the user's own directories that it could not list to `unread`. */
linked_path_list assertion_paths_through_links(const struct evaluator *evaluator, const char *real,
                                               text_list *unread);
