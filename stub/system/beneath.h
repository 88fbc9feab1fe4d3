/* Opens and creates paths below a directory without following any symlink. */
#pragma once

#include <fcntl.h>

/* A descriptor that only names a file. */
#if defined(__APPLE__)
#define O_NAME_ONLY (O_EVTONLY | O_NONBLOCK | O_CLOEXEC)
#else
#define O_NAME_ONLY (O_PATH | O_CLOEXEC)
#endif

#define O_ROOT (O_NAME_ONLY | O_DIRECTORY)

/* `create` is 0, BLOB_CREATE_FILE or BLOB_CREATE_DIRECTORY. Returns a descriptor, or -1 with errno
 * set, to ELOOP for a symlink. */
int beneath_open(int directory, const char *path, unsigned create);
/* A shortcut: opens a directory if one call can show that its whole path has no symlink. Else -1.
 */
int beneath_open_linkless(const char *path);
