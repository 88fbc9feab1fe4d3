/* libbulle: opens a policy blob once, and starts commands under it at close to the cost of
 * posix_spawn. libbulle(3) has an example and the details.
 *
 * No function prints, exits, or changes a signal, the directory or any other state of the caller's.
 * Many threads may start jobs in one sandbox at once. A job may be signalled from any thread, and
 * waited for by one at a time.
 *
 * Each structure starts with its own size, so that later versions can add members at its end. */
#ifndef BULLE_H
#define BULLE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bulle_sandbox bulle_sandbox;
typedef struct bulle_job bulle_job;

/* The sandbox failed, and not the command. */
struct bulle_error {
    int status; /* what bulle-exec would have exited with: 2 to 5, 126 or 127 */
    char message[1024];
};

/* One literal path for a parameter. A parameter may be given any number of them. */
struct bulle_parameter {
    const char *name, *path;
};

enum {
    BULLE_STRICT = 1 << 0,     /* as bulle-exec --strict */
    BULLE_QUIET = 1 << 1,      /* nothing of ours on a job's standard error */
    BULLE_SHARE_TEMP = 1 << 2, /* the jobs use the workspace's $TMP, not one each */
    BULLE_SESSION = 1 << 3,    /* the jobs share one sandbox: its mounts, loopback and signals */
};

struct bulle_options {
    size_t size;
    unsigned flags;
    const char *workspace; /* NULL for the blob's, or else the current directory */
    const char *digest;    /* the SHA-256 that the blob must have, in hexadecimal; or NULL */
    const char *programs;  /* the directory of bulle-supervisor; NULL to find it */
    /* For a session, whose jobs take none. */
    const struct bulle_parameter *parameters;
    size_t parameter_count;
};

/* The job gets the caller's descriptor `from` under the number `to`. */
struct bulle_descriptor {
    int from, to;
};

struct bulle_command {
    size_t size;
    const char *const *arguments;   /* up to a NULL; NULL for the command that the blob stores */
    const char *const *environment; /* which the blob then filters; NULL for the caller's */
    const char *directory;          /* NULL for the workspace */
    const struct bulle_parameter *parameters;
    size_t parameter_count;
    const struct bulle_descriptor *descriptors; /* 0, 1 and 2 are the caller's unless named here */
    size_t descriptor_count;
    uint64_t timeout_milliseconds; /* or 0 */
};

struct bulle_status {
    size_t size;
    int exit_code; /* -1 if a signal ended it */
    int signal;    /* or 0 */
    int timed_out, out_of_memory;
    uint64_t wall_microseconds, user_microseconds, system_microseconds, peak_memory_bytes;
};

/* A host that the proxy refused. */
struct bulle_denial {
    const char *host;
    unsigned port;       /* 0 for a lookup */
    const char *message; /* with the option that would allow it */
};

/* `options` and `error` may be NULL throughout. These three return NULL if they fail. */
bulle_sandbox *bulle_open(const char *blob, const struct bulle_options *options,
                          struct bulle_error *error);
/* Joins a session that "bulle session start" made. */
bulle_sandbox *bulle_attach(const char *name, struct bulle_error *error);
/* Returns once the command has started. */
bulle_job *bulle_spawn(bulle_sandbox *sandbox, const struct bulle_command *command,
                       struct bulle_error *error);

/* The blob's SHA-256, in hexadecimal. */
const char *bulle_digest(const bulle_sandbox *sandbox);
/* The warnings that opening it gave, as lines; "" if there were none. Show them to someone. */
const char *bulle_warnings(const bulle_sandbox *sandbox);
/* Ends every process of the sandbox, unless it was only attached, and returns the warnings that
 * have come since it was opened. Other threads may go on using it, and get errors. */
const char *bulle_stop(bulle_sandbox *sandbox);
/* Stops it and frees it. Its jobs must still be released. */
void bulle_close(bulle_sandbox *sandbox);

/* Returns 1 and fills `status` if the job has ended, 0 if it has not within the time, and -1 if the
 * sandbox failed. A negative time is no limit. With one, a signal makes it return 0 early. */
int bulle_wait(bulle_job *job, int milliseconds, struct bulle_status *status,
               struct bulle_error *error);
/* Returns 0, or -1 if the job has ended or there is no such signal. */
int bulle_signal(bulle_job *job, int signal);
/* Readable when bulle_wait has something new. */
int bulle_job_descriptor(const bulle_job *job);
/* For display: it is no child of the caller's, and in a session may be another namespace's. */
int bulle_job_pid(const bulle_job *job);
/* Those that bulle_wait has heard of so far, from 0; NULL after the last. */
const struct bulle_denial *bulle_job_denial(const bulle_job *job, size_t index);
/* Its warnings so far, as lines. They last until the next bulle_wait. Show them to someone. */
const char *bulle_job_warnings(const bulle_job *job);
/* Kills the job if it is still running. */
void bulle_release(bulle_job *job);

#ifdef __cplusplus
}
#endif

#endif
