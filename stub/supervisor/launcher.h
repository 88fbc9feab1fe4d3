/* The supervisor as a launcher; stub/system/launcher/protocol.h says what its clients send.
 *
 * For separate jobs, it is one process that has the blob's seccomp filter and no Landlock domain.
 * Each job enters a domain of its own, or becomes a whole supervised run if it needs one. The
 * filter forbids mounts, so where a job may need a pid namespace, each job installs it instead.
 *
 * For a session, it takes the command's place in a supervised run, once the namespaces, the mounts
 * and the proxy are there. Its own domain holds only Landlock's scopes and the rules for Unix
 * sockets. The jobs' domains lie below that one, so they can signal and connect to each other, and
 * none can trace the launcher. */
#pragma once

#include "stub/supervisor/supervisor.h"
#include "stub/system/launcher/protocol.h"

/* A request as it came. Its texts last until the next one. */
struct job_request {
    struct launcher_request head;
    int channel, descriptors[LAUNCHER_MOST_DESCRIPTORS];
    char *texts;
};

/* What the next job starts from. */
struct job_start {
    int ruleset;   /* with the kept rules, or -1 if the job is to make its own */
    unsigned temp; /* the number of its fresh directory, or 0 */
};

struct job {
    pid_t process;
    int channel; /* -1 once the client has gone */
    unsigned temp, denied_count;
    bool is_supervised; /* then it reports to the client by itself */
    bool timed_out, keeps_daemons;
    uint64_t started, deadline; /* the second is 0 if there is none */
    uint64_t *denials_told;     /* a hash of each */
    struct job *next;
};

struct launcher {
    struct supervisor *supervisor;
    struct launch unfilled; /* the launch from before its parameters were filled */
    char **own_variables;   /* what a session set beyond the blob's rules, up to a NULL */
    struct job_start next;
    uint64_t rules_kept_at; /* 0 if they are never found anew */
    bool has_kept_rules, has_filter, is_stopping;
    int events;
    struct job *jobs;
};

/* launcher_main.c: takes our own arguments off the front, if there are any. */
char **launcher_read_arguments(struct supervisor *supervisor, char **arguments);
_Noreturn void launcher_run_jobs(struct supervisor *supervisor);
/* In the process that would have been the command, once its ruleset is built. */
_Noreturn void launcher_run_session(struct supervisor *supervisor);
/* Adds a rule on the root directory. */
void launcher_grant_everywhere(const struct launch *launch, uint64_t access);

/* job_preparation.c: whether a launcher of separate jobs keeps this rule for them. */
bool job_rule_is_kept(const struct blob_record *rule);
/* Finds the paths of those rules. If it dies, the policy is stale. */
void job_keep_rules(struct launcher *launcher);
/* Before a job: finds them anew if that was too long ago. */
void job_refresh_rules(struct launcher *launcher);
/* After it: makes what the next one needs, while this one runs. */
void job_prepare_next(struct launcher *launcher);

/* launcher_loop.c: the second cannot fail, and returns when the launcher is to end. */
void launcher_watch(struct launcher *launcher);
void launcher_serve(struct launcher *launcher);

/* job_request.c: false if the client has gone. If the request is of no use, its channel is -1. */
bool job_request_receive(int control, struct job_request *request);
/* Closes all but its channel. */
void job_request_release(struct job_request *request);
/* In the job's process: the launch takes the request's texts, and its standard descriptors. */
void job_request_apply(const struct job_request *request, struct launch *launch);
/* The others, which may take the numbers of our own. Returns where the channel is then. */
int job_request_place_descriptors(const struct job_request *request, struct launch *launch);

/* job_start.c: fills the job's process, which is 0 if it was refused. The client has been told. */
void job_start(struct launcher *launcher, const struct job_request *request, struct job *job);

/* launcher_jobs.c */
void jobs_add(struct launcher *launcher, const struct job_request *request);
void jobs_take_signal(struct launcher *launcher, struct job *job);
void jobs_reap(struct launcher *launcher);
/* Kills those whose time is up. Returns the milliseconds until the next, or -1. */
int jobs_keep_time(struct launcher *launcher);
/* One event of the keeper's. False once it has none, or has said that there are no more. */
bool jobs_take_denial(struct launcher *launcher, int flags);
void jobs_kill_all(struct launcher *launcher);
