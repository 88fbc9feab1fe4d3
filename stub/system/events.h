/* What becomes of a launch: REFUSED alone, or STARTED, any DENIED, and EXITED. A launcher's clients
 * get these as they are, and --status-fd as lines of JSON, which bulle-jobs(7) specifies. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum event_kind {
    EVENT_REFUSED,
    EVENT_STARTED,
    EVENT_DENIED,
    EVENT_EXITED,
    EVENT_NOTE, /* a warning or a note for a launcher's client; it has no line of JSON */
};

struct event {
    enum event_kind kind;
    int status;    /* REFUSED: the exit status. EXITED: as wait gives it */
    int process;   /* STARTED: the command, or the supervisor that stands in for it */
    unsigned port; /* DENIED: 0 for a lookup */
    unsigned denied_count;
    bool timed_out, out_of_memory;
    uint64_t wall_microseconds, user_microseconds, system_microseconds, peak_memory_bytes;
    char digest[65];
    char host[256], address[46]; /* the second is the private one that the host is at, or "" */
    char message[1024];          /* EXITED: why the sandbox ended the command, or "" */
};

/* As a shell would report it. */
int event_exit_status(const struct event *exited);
/* Each writes one line, and returns whether it did. */
bool event_write_json(int descriptor, const struct event *event);
bool event_write_refusal_json(int descriptor, int status, const char *message);
