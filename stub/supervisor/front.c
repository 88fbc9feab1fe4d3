/* The process that the user's shell sees. Every signal is blocked, and taken with sigwaitinfo. */
#include "stub/supervisor/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Has the pending signal take its default action. */
static void take_default_action(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

/* A later event comes with a SIGCONT, which cancels a stop that is pending but not one sent after
 * it. So the stop is made pending first, and only then is the link checked. */
static void stop_like(const struct supervisor *supervisor, int number)
{
    number = number == SIGSTOP ? SIGTSTP : number;
    kill(getpid(), number);
    if (poll(&(struct pollfd){.fd = supervisor->link, .events = POLLIN}, 1, 0) != 0)
        kill(getpid(), SIGCONT);
    take_default_action(number);
}

static _Noreturn void exit_like(int status)
{
    if (WIFEXITED(status))
        _exit(WEXITSTATUS(status));
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
    kill(getpid(), WTERMSIG(status));
    take_default_action(WTERMSIG(status));
    _exit(128 + WTERMSIG(status));
}

/* The terminal signals the whole process group, so the command has those already. The exception is
 * a hang-up, which goes to the session's leader alone. */
static bool is_for_command(const siginfo_t *signal)
{
    if (signal->si_code == SI_KERNEL)
        return (signal->si_signo == SIGHUP || signal->si_signo == SIGCONT) && getsid(0) == getpid();
    return signal->si_code <= 0 && signal->si_pid != getpid();
}

/* What we lead, the command would have led, and its setpgid(0, 0) would have changed nothing. Here
 * that call takes it out of the terminal's reach, so the keeper is asked to make up for it. */
static bool is_for_own_group(const siginfo_t *signal)
{
    return signal->si_code == SI_KERNEL && getpgrp() == getpid() &&
           (signal->si_signo == SIGINT || signal->si_signo == SIGQUIT ||
            signal->si_signo == SIGWINCH);
}

/* From a pid namespace our group has no number, so a shell there cannot hand the terminal back. */
static void reclaim_terminal(void)
{
    pid_t holder = tcgetpgrp(STDERR_FILENO);
    errno = 0;
    if (holder > 0 && getpriority(PRIO_PGRP, (id_t)holder) == -1 && errno == ESRCH)
        tcsetpgrp(STDERR_FILENO, getpgrp());
}

static _Noreturn void finish(struct supervisor *supervisor, pid_t keeper,
                             const struct command_event *last)
{
    waitpid(keeper, NULL, 0);
    network_stop_helpers(&supervisor->network);
    if (supervisor->lends_terminal)
        reclaim_terminal();
    if (last)
        exit_like(last->status);
    tree_kill(supervisor->proc, &supervisor->cgroup);
    cgroup_remove(&supervisor->cgroup);
    secrets_finish(supervisor);
    die(STATUS_SETUP, "the supervisor failed or was killed, so the command was ended");
}

/* Keeps in `stop` the stop that the command is in, with a serial of 0 for none. */
static void follow_events(struct supervisor *supervisor, pid_t keeper, struct command_event *stop)
{
    struct command_event event;
    ssize_t size;
    while ((size = recv(supervisor->link, &event, sizeof event, MSG_DONTWAIT)) == sizeof event) {
        if (event.kind == COMMAND_ENDED)
            finish(supervisor, keeper, &event);
        *stop = event.kind == COMMAND_STOPPED ? event : (struct command_event){0};
        if (stop->serial) {
            /* The SIGCONT that ends this stop must be taken before any later event. */
            stop_like(supervisor, WSTOPSIG(event.status));
            return;
        }
    }
    /* A reset only says that the keeper left a signal unread. Its last event is still queued. */
    if (size < 0 && errno == ECONNRESET)
        follow_events(supervisor, keeper, stop);
    else if (size >= 0 || errno != EAGAIN)
        finish(supervisor, keeper, NULL);
}

/* An event raises SIGCONT, so that it wakes us even when we are stopped. */
static bool make_link(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 &&
           fcntl(ends[0], F_SETOWN, getpid()) == 0 && fcntl(ends[0], F_SETSIG, SIGCONT) == 0 &&
           fcntl(ends[0], F_SETFL, O_ASYNC) == 0;
}

static pid_t start_keeper(struct supervisor *supervisor)
{
    int ends[2];

    pid_t keeper = !make_link(ends) || prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0 ? -1 : fork();
    if (keeper < 0) {
        int error = errno;
        cgroup_remove(&supervisor->cgroup);

        errno = error;
        must(-1, "start the supervisor");
        return -1;
    }
    supervisor->link = ends[keeper == 0];
    close(ends[keeper != 0]);
    if (keeper == 0)
        keeper_run(supervisor);
    return keeper;
}

static void take_signal(const struct supervisor *supervisor, const siginfo_t *signal,
                        struct command_event *stop)
{
    bool continued = signal->si_signo == SIGCONT;
    struct relay relay = {signal->si_signo, is_for_own_group(signal), continued ? stop->serial : 0};
    if (relay.to_own_group || is_for_command(signal)) {
        send(supervisor->link, &relay, sizeof relay, MSG_NOSIGNAL | MSG_DONTWAIT);
        stop->serial = continued ? 0 : stop->serial;
    } else if (relay.resumes && signal->si_code == POLL_IN) {
        /* An event can be read before its own SIGCONT is sent, which then must not end the stop. */
        stop_like(supervisor, WSTOPSIG(stop->status));
    }
}

void front_run(struct supervisor *supervisor)
{
    sigset_t all;
    sigfillset(&all);
    supervisor->lends_terminal = supervisor->pid_namespace && tcgetpgrp(STDERR_FILENO) == getpgrp();
    supervisor->front = getpid();
    supervisor->proc = tree_open_proc();
    pid_t keeper = start_keeper(supervisor);
    launch_release_descriptors(&supervisor->launch);
    for (struct command_event stop = {0};; follow_events(supervisor, keeper, &stop)) {
        siginfo_t signal;
        if (sigwaitinfo(&all, &signal) > 0)
            take_signal(supervisor, &signal, &stop);
    }
}
