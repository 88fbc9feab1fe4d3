/* A supervised run is three processes, so that killing any one of them still ends it cleanly:
 *
 *   front    the one that the user started. It stands in for the command: signals sent to it go
 *            on, and it stops and exits as the command does.
 *   keeper   outside the terminal's session, so that neither Ctrl-Z nor a signal to the process
 *            group reaches it. It keeps the time, and ends the tree.
 *   command  confined by the stub's own code, in the process group that it would have had. */
#pragma once

#include "stub/exec/launch.h"
#include "stub/supervisor/fresh_temp.h"
#include "stub/supervisor/hole_record.h"
#include "stub/supervisor/network.h"
#include "stub/supervisor/path_list.h"
#include "stub/supervisor/trust_file.h"
#include "stub/system/machine.h"

#include <signal.h>
#include <sys/resource.h>

struct cgroup {
    int parent, directory; /* -1 if the run has none */
    const char *name;
};

/* What a supervisor is asked that is to stay and start commands; see launcher.h. */
struct launcher_settings {
    bool is_launcher, is_session, shares_temp;
    bool keeps_daemons; /* as the request for this job says */
    /* Without Landlock's signal scope, a job with a timeout gets a pid namespace if there are any.
     * Otherwise each is warned until one has started, since a refused job has no warnings. */
    bool has_pid_namespaces;
    bool *has_started_timed_job; /* shared with the jobs' supervisors */
    const char *name;            /* of a session, or NULL */
    const uint8_t *token;
    int owner_process;
    /* Each of these is 0 if there is none. */
    int listener;
    int owner;      /* has an event when the session is to end */
    int denials[2]; /* the keeper's end and the launcher's */
};

struct supervisor {
    struct launch launch;
    struct launcher_settings launcher;
    uint64_t timeout, job_timeout; /* in milliseconds, or 0; the second is not the blob's */
    uint64_t started;              /* as status_now, just before the keeper starts the command */
    char digest[65];               /* if the status is wanted */
    struct fresh_temp fresh_temp;
    int starting; /* a pipe that the command's process holds until it execs, or 0 */
    int front;    /* its process id */
    int proc;     /* in the front and the keeper, from tree_open_proc */
    struct cgroup cgroup;
    bool pid_namespace, mount_namespace, network_namespace, private_view;
    struct path_list *daemon_sockets;
    struct network network;
    const char *const *name_services; /* the sockets to hide, up to a NULL */
    const char *placeholders;         /* of the secrets, as the proxy sent them */
    struct trust_file trust;
    struct hole_record holes;
    int mounts_made; /* a pipe on which the command tells the keeper so, or 0 */
    struct path_list *files_to_copy;
    bool lends_terminal; /* the run began in the foreground, and cannot restore that itself */
    /* As we were started, for the command to have back. */
    sigset_t mask;
    struct rlimit open_files;
    struct sigaction on_child;
    int link; /* between the front and the keeper: signals one way, events the other */
};

struct relay {
    int signal;
    int to_own_group; /* only if the command has made a process group, and then to all of it */
    unsigned resumes; /* for SIGCONT: the serial of the stop that it is meant to end, or 0 */
};

struct command_event {
    enum { COMMAND_STOPPED, COMMAND_CONTINUED, COMMAND_ENDED } kind;
    int status;      /* as wait gives it */
    unsigned serial; /* counts the stops and continuations, from 1 */
};

/* run.c */
_Noreturn void supervisor_run(struct supervisor *supervisor);
void supervisor_restore_for_command(const struct supervisor *supervisor);
_Noreturn void supervisor_become_command(struct supervisor *supervisor);

/* session.c: the first before any other descriptor is opened. */
void session_hold_record(void);
void session_prepare(struct supervisor *supervisor);

/* questions.c: returns only if the argument is no question. */
void questions_answer(const char *argument);

/* front.c */
_Noreturn void front_run(struct supervisor *supervisor);

/* keeper.c */
_Noreturn void keeper_run(struct supervisor *supervisor);

/* cgroup.c: makes the run's cgroup if it can, and says which limits will not be enforced. */
void cgroup_prepare(struct supervisor *supervisor);
/* As fork, with the child in the run's cgroup. */
pid_t cgroup_fork(const struct cgroup *cgroup);
bool cgroup_ran_out_of_memory(const struct cgroup *cgroup);
void cgroup_remove(const struct cgroup *cgroup);

/* tree.c: the descendants of this process, which is a subreaper. */
/* The others take /proc as a descriptor, which is opened before the command makes its mounts: we
 * share those, and a policy may hide /proc. Returns -1 if the machine has none. */
int tree_open_proc(void);
void tree_ask_to_end(int proc);
/* Returns when none is left. */
void tree_kill(int proc, const struct cgroup *cgroup);

/* isolate.c: enters the namespaces that the run needs, if any. */
void isolate_enter(struct supervisor *supervisor);
/* In the command's process: makes the mounts, the environment and the Landlock ruleset. */
void isolate_prepare(struct supervisor *supervisor);

/* daemons.c: the first before any namespace is entered, and the second once we are confined. */
struct path_list *daemons_find_sockets(const struct launch *launch);
void daemons_refuse_if_reachable(const struct path_list *sockets);

/* owned_copies.c: the first while root's files can still be told from other users', and the second
 * in the command's process, before any other mount. */
struct path_list *owned_copies_choose(struct launch *launch);
void owned_copies_cover(struct supervisor *supervisor);

/* secrets.c, in this order. The link to the proxy is `network.proxy.link`. */
void secrets_prepare(struct supervisor *supervisor);
void secrets_receive(struct supervisor *supervisor);
void secrets_give(struct supervisor *supervisor);
void secrets_finish(struct supervisor *supervisor);
