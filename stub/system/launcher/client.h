/* The client of a launcher. It prints nothing, touches no signal or global, and any thread may call
 * it. Each function that can fail fills `failure` as a REFUSED event. Linux only. */
#pragma once

#include "stub/system/launcher/protocol.h"

struct launcher_client {
    int control;
    int notes; /* a file with the launcher's standard error, or -1 */
    char digest[65];
    int process;        /* a pidfd of a launcher that we started, or 0 */
    bool name_is_taken; /* why a session could not be started */
};

struct launcher_options {
    const char *supervisor; /* its path */
    /* "jobs", "shared-temp", "session" or "session:NAME". */
    const char *kind;
    int owner;                    /* of a session that has a name, or 0 */
    int blob;                     /* a descriptor for "--fd=4", or -1 */
    const char *const *arguments; /* as for bulle-exec, up to a NULL */
    char *const *environment;
};

/* In place of one of a job's descriptors. */
enum { LAUNCHER_NULL_DEVICE = -2 };

struct launcher_job {
    const char *directory; /* or NULL for the workspace */
    /* Each ends with NULL. The paths are "NAME=PATH", and absolute like the directory. */
    const char *const *arguments, *const *environment, *const *given_paths;
    int descriptors[LAUNCHER_MOST_DESCRIPTORS];
    struct launcher_request request; /* less the counts and the size of the texts */
    /* If it is set, it gets the notes that come before the start. */
    void (*take_note)(void *context, const struct event *note);
    void *context;
};

bool launcher_start(const struct launcher_options *options, struct launcher_client *client,
                    struct event *failure);
/* Returns the job's channel once its command has started, or -1. */
int launcher_spawn(const struct launcher_client *client, const struct launcher_job *job,
                   struct event *started_or_failure);
/* Waits for one. If the launcher has gone, that is an EXITED event with a message. */
void launcher_next_event(int channel, struct event *event);
bool launcher_signal(int channel, int signal);
/* Returns once it and all of its jobs have ended. Other threads may be using the client. */
void launcher_end(const struct launcher_client *client);
void launcher_disconnect(const struct launcher_client *client, bool ends_launcher);

/* Returns false. */
bool launcher_fail(struct event *failure, int status, const char *pattern, ...)
    __attribute__((format(printf, 3, 4)));
/* A descriptor of ours must not take the number of a closed standard one, and so be given to a job.
 * Returns the one to use instead, or -1. */
int launcher_keep_clear(int descriptor);
