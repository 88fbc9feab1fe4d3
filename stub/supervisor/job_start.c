/* A job's process, from the launcher's fork to the command. The steps are the stub's own. */
#include "stub/blob/names.h"
#include "stub/exec/landlock.h"
#include "stub/supervisor/kept_rules.h"
#include "stub/supervisor/launcher.h"
#include "stub/supervisor/status.h"
#include "stub/system/kernel.h"

#include <errno.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 256 << 10, LARGEST_SHARED_BLOB = 64 << 10 };

struct birth {
    const struct launcher *launcher;
    const struct job_request *request;
};

/* Shared with the job's process, which fills it if it dies before the command starts. */
static struct event *refusal;

static void note_refusal(enum status status, const char *message)
{
    *refusal = (struct event){EVENT_REFUSED, .status = (int)status};
    format(refusal->message, sizeof refusal->message, "%s", message);
    _exit((int)status);
}

/* In a job's process. A client that has stopped reading must not hold up the launcher. */
static int job_channel;
static bool may_wait_for_client;

static void send_note(const char *message)
{
    struct event event = {.kind = EVENT_NOTE};
    format(event.message, sizeof event.message, "%s", message);
    if (may_wait_for_client || poll(&(struct pollfd){job_channel, POLLOUT, 0}, 1, 0) > 0)
        send(job_channel, &event, sizeof event, MSG_NOSIGNAL);
}

/* The client has the message, so it is kept off the job's standard error. */
static void report_failure(enum status status, const char *message)
{
    status_report_failure(status, message);
    _exit((int)status);
}

static void take_request(const struct birth *birth, struct launch *launch)
{
    const struct supervisor *supervisor = birth->launcher->supervisor;
    runtime_volume = birth->request->head.is_quiet ? RUNTIME_SAYS_NOTHING : RUNTIME_SAYS_ALL;
    must(setsid(), "start the command");
    must(prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0), "tie the command to its launcher");
    job_request_apply(birth->request, launch);
    if (supervisor->launcher.is_session && launch->given_count)
        die(STATUS_USAGE, "a session's parameters are given when it starts, not with each command");
    if (birth->launcher->next.temp)
        fresh_temp_use(launch, &supervisor->fresh_temp, birth->launcher->next.temp);
    launch_choose_command(launch);
}

/* With secrets it is the session's own, since only that one has been searched for their values. */
static void build_environment(const struct launcher *launcher, struct launch *launch)
{
    if (launch->blob.counts[BLOB_SECRETS])
        return;
    if (launch->blob.counts[BLOB_HOSTS])
        network_drop_proxy_passwords(launch);
    launch_build_environment(launch);
    for (char **variable = launcher->own_variables; variable && *variable; variable++)
        launch_set_variable(launch, *variable);
}

static void add_sessions_rules(struct launch *launch, int ruleset)
{
    if (ruleset < 0)
        kept_rules_build(launch);
    BLOB_EACH (rule, &launch->blob, BLOB_RULES)
        if (launch->roots_of_jobs & 1U << rule.root)
            landlock_grant_rule(launch, &rule);
    /* The launcher's domain decides on Unix sockets, so that one command can reach another's. */
    if (launch->abi >= ABI_UNIX)
        launcher_grant_everywhere(launch, FS_RESOLVE_UNIX);
}

static void add_own_rules(struct launch *launch, int ruleset)
{
    launch_fill_parameters(launch);
    if (ruleset < 0)
        landlock_start(launch);
    BLOB_EACH (rule, &launch->blob, BLOB_RULES)
        if (ruleset < 0 || !job_rule_is_kept(&rule))
            landlock_grant_rule(launch, &rule);
    landlock_grant_sockets_and_ports(launch);
}

static void build_ruleset(const struct birth *birth, struct launch *launch)
{
    launch->ruleset = birth->launcher->next.ruleset;
    if (launch->is_in_session)
        add_sessions_rules(launch, launch->ruleset);
    else
        add_own_rules(launch, launch->ruleset);
    for (size_t i = 0; i < birth->request->head.descriptor_count; i++)
        landlock_grant_inherited(launch, birth->request->descriptors[i]);
}

static void ignore_signals(uint64_t ignored)
{
    for (int number = 1; ignored; number++, ignored >>= 1)
        if (ignored & 1)
            sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

static int become_command(void *argument)
{
    const struct birth *birth = argument;
    const struct launcher *launcher = birth->launcher;
    struct launch launch = launcher->unfilled;
    runtime_on_failure = note_refusal;
    runtime_on_message = send_note;
    job_channel = birth->request->channel;
    launch.roots[BLOB_ROOT_PROCESS] = (struct root){0};
    if (!launcher->has_filter) {
        launch_drop_privileges(&launch);
        launch_install_filter(&launch);
    }
    take_request(birth, &launch);
    build_environment(launcher, &launch);
    build_ruleset(birth, &launch);
    const struct path_list *daemons = daemons_find_sockets(&launch);
    launch_enter_ruleset(&launch);
    daemons_refuse_if_reachable(daemons);
    job_channel = job_request_place_descriptors(birth->request, &launch);
    launch.status_descriptor = job_channel;
    ignore_signals(birth->request->head.ignored_signals);
    supervisor_restore_for_command(launcher->supervisor);
    launch_exec_confined(&launch);
}

/* A job's environment may come from whoever sent the job, and must not choose the proxy's own
 * proxy, authorities or libraries. So the proxy gets ours, and of the job's only the secrets. */
static char **make_proxy_environment(const struct launch *launch)
{
    size_t count = 0;
    while (launch->root_environment[count])
        count++;
    char **environment = reserve((launch->blob.counts[BLOB_SECRETS] + count + 1) * sizeof(char *)),
         **next = environment;
    BLOB_EACH (secret, &launch->blob, BLOB_SECRETS) {
        char **variable = launch->parent_environment;
        while (*variable && !names_equal(*variable, secret.data))
            variable++;
        if (*variable)
            *next++ = *variable;
    }
    memcpy(next, launch->root_environment, count * sizeof(char *));
    return environment;
}

static void report_on(int channel)
{
    status_open(job_channel = channel, STATUS_AS_MESSAGES);
    runtime_on_failure = report_failure;
    runtime_on_message = send_note;
    may_wait_for_client = true;
}

/* A run like any that bulle-exec hands over, but for where it reports. */
static _Noreturn void become_supervisor(const struct birth *birth)
{
    struct supervisor supervisor = *birth->launcher->supervisor;
    struct launch *launch = &supervisor.launch;
    *launch = birth->launcher->unfilled;
    report_on(birth->request->channel);
    take_request(birth, launch);
    report_on(launch->status_descriptor = job_request_place_descriptors(birth->request, launch));
    launch_close_other_descriptors(launch);
    memset(launch->roots, 0, sizeof launch->roots);
    launch_rebind_roots(launch);
    supervisor.fresh_temp = (struct fresh_temp){0};
    supervisor.launcher.keeps_daemons = birth->request->head.keeps_daemons;
    supervisor.job_timeout = birth->request->head.timeout;
    supervisor.network.proxy_environment = make_proxy_environment(launch);
    supervisor_run(&supervisor);
}

static pid_t fork_supervisor(const struct birth *birth)
{
    pid_t child = fork();
    if (child == 0)
        become_supervisor(birth);
    return child;
}

/* Returns when the command has started or has been refused. The child borrows our memory, which
 * saves copying it, unless it would have to map more and so leave that to us. */
static pid_t clone_command(struct birth *birth)
{
    static _Alignas(16) char stack[STACK_SIZE];
    bool is_small = birth->request->head.text_size <= LAUNCHER_LARGEST_INLINE &&
                    birth->launcher->unfilled.blob.size <= LARGEST_SHARED_BLOB;
    enum runtime_volume volume = runtime_volume;
    struct runtime_mark mark = runtime_mark();
    pid_t child = clone(become_command, stack + sizeof stack,
                        CLONE_VFORK | (is_small ? CLONE_VM : 0) | SIGCHLD, birth);
    runtime_on_failure = NULL;
    runtime_on_message = NULL;
    runtime_volume = volume;
    runtime_rewind(mark);
    return child;
}

static bool needs_supervision(const struct launcher *launcher, const struct job_request *request)
{
    return !launcher->supervisor->launcher.is_session &&
           (request->head.timeout || request->head.dies_whole ||
            launcher->unfilled.blob.needs & BLOB_NEEDS_SUPERVISOR);
}

/* A job must not run unless we hear of its client's signals and departure. */
static bool watch_channel(const struct launcher *launcher, struct job *job)
{
    struct epoll_event event = {EPOLLIN, {.ptr = job}};
    return epoll_ctl(launcher->events, EPOLL_CTL_ADD, job->channel, &event) == 0;
}

void job_start(struct launcher *launcher, const struct job_request *request, struct job *job)
{
    struct birth birth = {launcher, request};
    if (!refusal)
        refusal = status_share_memory(sizeof *refusal);
    *refusal = (struct event){.kind = EVENT_STARTED};
    job->is_supervised = needs_supervision(launcher, request);
    pid_t child = -1;
    if (watch_channel(launcher, job))
        child = job->is_supervised ? fork_supervisor(&birth) : clone_command(&birth);
    struct event event = *refusal;
    if (child < 0) {
        event = (struct event){EVENT_REFUSED, .status = STATUS_SETUP};
        format(event.message, sizeof event.message, "cannot start the command: %s",
               strerror(errno));
    }
    job->process = event.process = event.kind == EVENT_STARTED ? child : 0;
    memcpy(event.digest, launcher->supervisor->digest, sizeof event.digest);
    if (!job->is_supervised || child < 0)
        send(request->channel, &event, sizeof event, MSG_NOSIGNAL | MSG_DONTWAIT);
}
