/* A launcher is a bulle-supervisor that stays, and starts commands on request. libbulle and "bulle
 * session" are its clients. Every socket here keeps the bounds of messages.
 *
 *   control   The launcher first sends one event, STARTED or REFUSED. The client then sends
 *             requests. For a session that has a name, a connection that starts with its token will
 *             do too.
 *   channel   One for each job, sent with the request. Events come back on it, and an int that is
 *             sent on it is a signal. Closing it kills the job. */
#pragma once

#include "stub/system/events.h"

#include <stddef.h>

/* The supervisor's first argument. The number changes whenever these structures do. */
#define LAUNCHER_OPTION "--launcher-2="

/* The status of the first event, if another session has the name. It is never an exit status. */
enum { LAUNCHER_NAME_IS_TAKEN = -1 };

enum { LAUNCHER_CONTROL_DESCRIPTOR = 3, LAUNCHER_BLOB_DESCRIPTOR = 4 };
enum { LAUNCHER_MOST_DESCRIPTORS = 3 + 64, LAUNCHER_HIGHEST_DESCRIPTOR = 1000000 };
enum { LAUNCHER_LARGEST_INLINE = 32 << 10, LAUNCHER_LARGEST_TEXT = 256 << 20 };

/* The texts follow, each with its NUL: the directory, the arguments, the variables and the given
 * paths. The descriptors are the channel, the job's own, and if the texts are too large to follow,
 * a file that holds them. */
struct launcher_request {
    uint64_t timeout;         /* in milliseconds, or 0 */
    uint64_t ignored_signals; /* for a job in a session; the lowest bit is for signal 1 */
    uint32_t text_size, argument_count, variable_count, path_count, descriptor_count;
    int32_t umask; /* or -1 for the launcher's */
    bool is_quiet; /* our notes go to the client alone, and not to the job's standard error too */
    bool keeps_daemons; /* what it leaves running lasts as long as the launcher */
    bool dies_whole;    /* killing it also kills the processes that have left its group */
    /* Those that the job's descriptors get; 0, 1 and 2 first. */
    int32_t numbers[LAUNCHER_MOST_DESCRIPTORS];
};
