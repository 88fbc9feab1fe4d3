/* The command's parent. It sleeps until a child changes, the front speaks or dies, a hole is
 * replaced, the network needs it, or time is up. */
#include "stub/supervisor/supervisor.h"

#include "stub/supervisor/hints.h"
#include "stub/supervisor/hole_watch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { GRACE_MILLISECONDS = 1000, LONGEST_SLEEP = 1 << 30 };

struct keeper {
    struct supervisor *supervisor;
    pid_t command; /* 0 once it has been reaped */
    int status, children;
    unsigned serial;       /* of the latest event */
    bool alone, abandoned; /* no child is left; the front is gone */
    int setting_up; /* a pipe on which the command says that it has made its mounts, and then -1 */
    bool has_mounts;
    struct hole_watch holes;
};

static uint64_t now(void)
{
    struct timespec time;
    must(clock_gettime(CLOCK_MONOTONIC, &time), "read the clock");
    return (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000;
}

static void tell(const struct keeper *keeper, struct command_event event)
{
    send(keeper->supervisor->link, &event, sizeof event,
         MSG_NOSIGNAL | (event.kind == COMMAND_ENDED ? 0 : MSG_DONTWAIT));
}

static void reap(struct keeper *keeper)
{
    struct signalfd_siginfo ignored;
    int status;
    pid_t child;
    if (read(keeper->children, &ignored, sizeof ignored) < 0 && errno != EAGAIN)
        return;
    while ((child = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED | __WALL)) > 0) {
        if (child != keeper->command)
            continue;
        if (WIFSTOPPED(status) || WIFCONTINUED(status)) {
            tell(keeper,
                 (struct command_event){WIFSTOPPED(status) ? COMMAND_STOPPED : COMMAND_CONTINUED,
                                        status, ++keeper->serial});
        } else {
            keeper->status = status;
            keeper->command = 0;
        }
    }
    keeper->alone = child < 0;
}

/* fg and bg continue the whole group. A second SIGCONT could undo the command's next stop. */
static bool has_resumed(struct keeper *keeper, unsigned stop)
{
    reap(keeper);
    return keeper->serial != stop;
}

static void pass_signal(struct keeper *keeper)
{
    struct relay relay;
    if (recv(keeper->supervisor->link, &relay, sizeof relay, 0) != sizeof relay)
        keeper->abandoned = true;
    else if (relay.resumes && has_resumed(keeper, relay.resumes))
        return;
    else if (keeper->command > 0 && !relay.to_own_group)
        kill(keeper->command, relay.signal);
    else if (keeper->command > 1 && getpgid(keeper->command) == keeper->command)
        killpg(keeper->command, relay.signal);
}

/* A command that fails before its mounts are made closes the pipe without a word. */
static void read_setting_up(struct keeper *keeper)
{
    char word;
    keeper->has_mounts = read(keeper->setting_up, &word, 1) == 1;
    close(keeper->setting_up);
    keeper->setting_up = -1;
}

static void check_holes(struct keeper *keeper, bool has_news)
{
    if (has_news && keeper->setting_up >= 0)
        read_setting_up(keeper);
    else if (keeper->has_mounts && !keeper->alone && (has_news || keeper->holes.must_poll))
        hole_watch_check(&keeper->holes);
}

static void check_holes_at_end(struct keeper *keeper)
{
    if (keeper->setting_up >= 0)
        read_setting_up(keeper);
    if (keeper->has_mounts)
        hole_watch_finish(&keeper->holes);
}

static bool must_end_early(const struct keeper *keeper)
{
    return keeper->holes.lost || keeper->supervisor->network.lost;
}

/* Returns false if the deadline came first. */
static bool watch(struct keeper *keeper, uint64_t deadline, bool whole_tree)
{
    while (!keeper->abandoned && !must_end_early(keeper) &&
           (whole_tree ? !keeper->alone : keeper->command != 0)) {
        struct pollfd events[3 + NETWORK_EVENT_COUNT] = {
            {keeper->children, POLLIN, 0},
            {keeper->supervisor->link, POLLIN, 0},
            {keeper->has_mounts ? keeper->holes.events : keeper->setting_up, POLLIN, 0}};
        network_list_events(&keeper->supervisor->network, events + 3);
        uint64_t time = now(),
                 longest = keeper->holes.must_poll ? HOLE_POLL_MILLISECONDS : LONGEST_SLEEP;
        if (time >= deadline)
            return false;
        if (poll(events, COUNT_OF(events),
                 (int)(deadline - time < longest ? deadline - time : longest)) < 0 &&
            errno != EINTR)
            must(-1, "watch the command");
        if (events[0].revents)
            reap(keeper);
        if (events[1].revents)
            pass_signal(keeper);
        check_holes(keeper, events[2].revents);
        network_take_events(&keeper->supervisor->network, events + 3);
    }
    return true;
}

static void start(struct keeper *keeper)
{
    struct supervisor *supervisor = keeper->supervisor;
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    keeper->children =
        (int)must(signalfd(-1, &children, SFD_CLOEXEC | SFD_NONBLOCK), "watch for children");
    must(prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), "adopt orphans");
    if (supervisor->pid_namespace)
        must(machine_mount_proc("/proc"), "mount /proc");
    int ends[2] = {-1, -1};
    hole_watch_start(&keeper->holes);
    if (supervisor->holes.found.cuts.count) {
        must(pipe2(ends, O_CLOEXEC | O_NONBLOCK), "watch the holes");
        supervisor->mounts_made = ends[1];
    }
    keeper->setting_up = ends[0];
    keeper->command = (pid_t)must(cgroup_fork(&supervisor->cgroup), "start the command");
    if (keeper->command == 0)
        supervisor_become_command(supervisor);
    if (ends[1] >= 0)
        close(ends[1]);
    must(setsid(), "leave the terminal's session");
    launch_release_descriptors(&supervisor->launch);
}

/* As --timeout takes it, such as 1m30s. */
static const char *duration_text(uint64_t milliseconds)
{
    static const struct {
        unsigned milliseconds;
        char suffix[3];
    } units[] = {{3600 * 1000, "h"}, {60 * 1000, "m"}, {1000, "s"}, {1, "ms"}};
    const char *text = "";
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        unsigned count = (unsigned)(milliseconds / units[i].milliseconds);
        text = count ? make_path("%s%u%s", text, count, units[i].suffix) : text;
        milliseconds %= units[i].milliseconds;
    }
    return text;
}

void keeper_run(struct supervisor *supervisor)
{
    struct keeper keeper = {supervisor, .holes = {&supervisor->launch, &supervisor->holes,
                                                  .has_private_view = supervisor->private_view}};
    int log = hints_open_log(supervisor->launch.abi);
    supervisor->launch.logs_denials = log >= 0;
    start(&keeper);
    unsigned command = (unsigned)keeper.command;
    bool in_time =
        watch(&keeper, supervisor->timeout ? now() + supervisor->timeout : UINT64_MAX, false);
    if (!in_time) {
        tree_ask_to_end();
        watch(&keeper, now() + GRACE_MILLISECONDS, true);
    }
    check_holes_at_end(&keeper);
    /* A parent that is only there to report, or for the proxy, leaves the command's daemons be. */
    bool holds_tree = supervisor->timeout || supervisor->cgroup.directory >= 0 ||
                      keeper.abandoned || must_end_early(&keeper);
    if (!keeper.alone && (holds_tree || supervisor->pid_namespace))
        tree_kill(&supervisor->cgroup);
    bool out_of_memory = cgroup_ran_out_of_memory(&supervisor->cgroup);
    cgroup_remove(&supervisor->cgroup);
    /* Only now, since a full pipe on standard error could block us. */
    if (supervisor->holes.holes.count) {
        appeared_report(&supervisor->launch, &supervisor->holes);
        hole_watch_report(&keeper.holes);
    }
    network_report(&supervisor->network, keeper.status != 0);
    keeper.status = must_end_early(&keeper) ? STATUS_SETUP << 8 : keeper.status;
    if (out_of_memory)
        say("the command was killed for going over its --memory limit");
    if (!in_time)
        say("timed out after %s: the command was ended by --timeout",
            duration_text(supervisor->timeout));
    if (in_time && !out_of_memory && !keeper.abandoned && WIFEXITED(keeper.status) &&
        WEXITSTATUS(keeper.status) && WEXITSTATUS(keeper.status) != STATUS_SETUP)
        hints_print(log, command);
    tell(&keeper,
         (struct command_event){COMMAND_ENDED, in_time ? keeper.status : STATUS_TIMEOUT << 8, 0});
    _exit(0);
}
