/* One message on a Unix socket, with descriptors. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>
#include <sys/uio.h>

enum { PASSING_MOST_DESCRIPTORS = 80 };

/* Neither raises SIGPIPE, or gives up when a signal comes. `flags` are those of send and recv. */
bool passing_send(int socket, struct iovec *parts, int part_count, const int *descriptors,
                  size_t count, int flags);
/* `*count` is the room for descriptors, and then how many came. They close on exec. Returns the
 * size, 0 at the end, or -1. */
ssize_t passing_receive(int socket, void *bytes, size_t room, int *descriptors, size_t *count,
                        int flags);
