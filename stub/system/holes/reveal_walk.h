/* From a revealed path's record to the files that it names, for the supervisor and the audit. Below
 * the root no symlink leads to one. */
#pragma once

#include "stub/blob/blob.h"

/* Fills `real`, of BLOB_PATH_SIZE bytes. False if the root is missing. */
bool reveal_real_root(const char *root, char *real);
/* Visits each regular file, socket and symlink that the record names. `root` is a real path. */
void reveal_walk(const struct blob_record *record, const char *root,
                 void (*visit)(const char *path, void *context), void *context);
/* Whether the record could name this real path, or with `or_below` something below it. */
bool reveal_matches(const struct blob_record *record, const char *root, const char *path,
                    bool or_below);
