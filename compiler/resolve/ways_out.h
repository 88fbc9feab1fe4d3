/* The usual places where what a command writes is later run outside the sandbox. */
#pragma once

#include "compiler/host/roots.h"

extern const struct place start_up_files[];
extern const size_t start_up_file_count;

/* The directories on the caller's PATH, and those that are on most people's. Sorted. */
text_list ways_out_search_path(struct host *host, const struct roots *roots);
/* Whether a write grant on this real path would reach a start-up file, a directory on PATH, git's
 * settings or hooks, what a link in those leads to, bulle's own files, a directory that all
 * programs share, such as $CACHE, or another program's socket. */
bool ways_out_reached(struct host *caller, const struct roots *roots, const char *granted);
/* Whether it would open an agent's login, or a file that a symlink in ~/.ssh or the like leads to.
 */
bool ways_out_reach_other_credentials(struct host *caller, const struct roots *roots,
                                      const char *granted);
