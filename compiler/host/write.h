/* The few things that the compiler and the driver write. */
#pragma once

#include "compiler/host/host.h"

/* False with errno set. */
bool write_all(int descriptor, const void *bytes, size_t size);
/* Writes and syncs a hidden file beside `path`, and returns its name, or NULL after reporting. */
const char *write_beside(struct host *host, const char *path, const void *bytes, size_t size);
/* Whether the name stands for a descriptor that we were given. */
bool write_is_stream(const char *path);
/* Reports an output, which may be NULL, that is one of the files that were read. */
bool write_spares_inputs(struct host *host, const char *path);
/* Replaces `path` whole or not at all. "-" is standard output. */
bool write_file(struct host *host, const char *path, const void *bytes, size_t size);
bool write_output(struct host *host, const struct buffer *text);
/* Makes a fresh private directory under TMPDIR, or reports why not and returns NULL. */
const char *write_temporary_directory(struct host *host);
/* Removes a directory and all that is in it, following no link. */
bool write_remove_tree(struct host *host, const char *path);
/* As mkdir -p, for this user alone. */
bool write_directories(struct host *host, const char *path);
