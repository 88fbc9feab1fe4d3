/* Some git commands meet a hole, do half their work and exit 0. What they leave in the git
 * directory shows that, and one note says how to finish. */
#pragma once

#include "stub/supervisor/hole_record.h"

/* Each is a git directory, or NULL. */
struct git_notes {
    const char *gave_up_settings, *wrote_index;
};

/* A name has come into a directory that holds a hole, or has been removed from it. */
void git_notes_see(struct git_notes *notes, const char *directory, const char *name,
                   bool is_removed);
void git_notes_print(const struct git_notes *notes, struct hole_record *record,
                     const char *workspace);
/* Whether a git directory can be written around its settings. */
bool git_notes_are_needed(struct hole_record *record);
