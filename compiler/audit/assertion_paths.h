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
    bool is_hard;     /* so a hole at one of the two names leaves the other open */
    bool is_pipe;     /* a named pipe there, which is its own `link` */
};

/* Finds what the symlinks at any depth below a path lead to outside it, the granted files that
 * have a hard link there, and the named pipes. It goes one at a time, since a link to / would take
 * in the whole disk. */
struct link_search {
    const struct evaluator *evaluator;
    struct arena *arena;
    const char *top;
    text_list pending;
    text_list unread; /* the user's own directories that could not be listed */
    struct table targets;
    LIST(struct linked_path) found;
};

struct link_search link_search_start(const struct evaluator *evaluator, const char *real);
/* False at the end. */
bool link_search_next(struct link_search *search, struct linked_path *next);
