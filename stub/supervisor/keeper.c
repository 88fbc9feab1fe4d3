/* The command's parent. It sleeps until a child changes, the front speaks or dies, a hole is
 * replaced, the network needs it, or time is up. */
#include "stub/supervisor/supervisor.h"

#include "stub/supervisor/delivery.h"
#include "stub/supervisor/hints.h"
#include "stub/supervisor/hole_watch.h"
#include "stub/supervisor/status.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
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
    int starting;          /* a pipe that closes when the command has started, and then -1 */
    bool is_asked_to_stop; /* a session is, by a signal or by its owner's end */
    struct hole_watch holes;
    struct appeared_search appeared;
};

static uint64_t now(void)
{
    return status_now() / 1000;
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
        if (WIFSTOPPED(status) && keeper->supervisor->launcher.is_session) {
            /* One of its commands has stopped the launcher. */
            kill(child, SIGCONT);
        } else if (WIFSTOPPED(status) || WIFCONTINUED(status)) {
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
    else if (keeper->supervisor->launcher.is_session)
        keeper->is_asked_to_stop |=
            relay.signal == SIGTERM || relay.signal == SIGINT || relay.signal == SIGHUP;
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

/* If it was refused instead, it has said so itself. */
static void report_start(struct keeper *keeper)
{
    const struct supervisor *supervisor = keeper->supervisor;
    if (keeper->starting < 0)
        return;
    close(keeper->starting);
    keeper->starting = -1;
    if (supervisor->job_timeout && !status_has_ended())
        *supervisor->launcher.has_started_timed_job = true;
    status_report_start(supervisor->digest, supervisor->front);
}

/* Nobody may ever run "bulle session stop", which prints what the keeper has said. */
static bool tells_commands_of_holes(const struct supervisor *supervisor)
{
    return supervisor->launcher.name && supervisor->holes.holes.count;
}

static int link_to_launcher;

static void send_note(const char *message)
{
    struct event event = {.kind = EVENT_NOTE};
    format(event.message, sizeof event.message, "%s", message);
    send(link_to_launcher, &event, sizeof event, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void tell_commands_of_holes(struct keeper *keeper)
{
    struct supervisor *supervisor = keeper->supervisor;
    link_to_launcher = supervisor->launcher.denials[0];
    runtime_on_message = send_note;
    appeared_report_so_far(&supervisor->launch, &supervisor->holes, &keeper->appeared);
    hole_watch_report(&keeper->holes);
    runtime_on_message = NULL;
}

/* The launcher waits for this before it reports the end of a command. If a hole is lost it gets no
 * answer, so that the command ends with the session and its caller is told why. */
static void pass_on_news(struct keeper *keeper, bool is_asked)
{
    struct supervisor *supervisor = keeper->supervisor;
    int link = supervisor->launcher.denials[0];
    if (!is_asked || recv(link, &(char){0}, 1, MSG_DONTWAIT) != 1)
        return;
    network_collect_refusals(&supervisor->network);
    if (tells_commands_of_holes(supervisor))
        check_holes(keeper, true);
    if (keeper->holes.lost)
        return;
    if (tells_commands_of_holes(supervisor))
        tell_commands_of_holes(keeper);
    send(link, &(struct event){.kind = EVENT_EXITED}, sizeof(struct event), MSG_NOSIGNAL);
}

static bool must_end_early(const struct keeper *keeper)
{
    return keeper->holes.lost || keeper->supervisor->network.lost;
}

enum {
    CHILDREN,
    FRONT,
    HOLES,
    STARTING,
    OWNER,
    LAUNCHER,
    NETWORK,
    EVENT_COUNT = NETWORK + NETWORK_EVENT_COUNT
};

static void list_events(const struct keeper *keeper, struct pollfd *events)
{
    const struct supervisor *supervisor = keeper->supervisor;
    const struct launcher_settings *session = &supervisor->launcher;
    bool has_owner = session->owner && !keeper->is_asked_to_stop;
    events[CHILDREN] = (struct pollfd){keeper->children, POLLIN, 0};
    events[FRONT] = (struct pollfd){supervisor->link, POLLIN, 0};
    events[HOLES] =
        (struct pollfd){keeper->has_mounts ? keeper->holes.events : keeper->setting_up, POLLIN, 0};
    events[STARTING] = (struct pollfd){keeper->starting, POLLIN, 0};
    events[OWNER] = (struct pollfd){has_owner ? session->owner : -1,
                                    session->owner_process ? POLLIN : POLLRDHUP, 0};
    events[LAUNCHER] = (struct pollfd){session->denials[0] ? session->denials[0] : -1, POLLIN, 0};
    network_list_events(&supervisor->network, events + NETWORK);
}

static void take_events(struct keeper *keeper, const struct pollfd *events)
{
    /* The command has started if anything has been refused to it. */
    if (events[STARTING].revents || events[NETWORK].revents & POLLIN)
        report_start(keeper);
    if (events[CHILDREN].revents)
        reap(keeper);
    if (events[FRONT].revents)
        pass_signal(keeper);
    keeper->is_asked_to_stop |= events[OWNER].revents != 0;
    check_holes(keeper, events[HOLES].revents);
    network_take_events(&keeper->supervisor->network, events + NETWORK);
    pass_on_news(keeper, events[LAUNCHER].revents);
}

/* Returns false if the deadline came first. */
static bool watch(struct keeper *keeper, uint64_t deadline, bool whole_tree)
{
    while (!keeper->abandoned && !must_end_early(keeper) &&
           (whole_tree ? !keeper->alone : keeper->command && !keeper->is_asked_to_stop)) {
        struct pollfd events[EVENT_COUNT];
        uint64_t time = now(),
                 longest = keeper->holes.must_poll ? HOLE_POLL_MILLISECONDS : LONGEST_SLEEP;
        if (time >= deadline)
            return false;
        list_events(keeper, events);
        if (poll(events, EVENT_COUNT,
                 (int)(deadline - time < longest ? deadline - time : longest)) < 0 &&
            errno != EINTR)
            must(-1, "watch the command");
        take_events(keeper, events);
    }
    return true;
}

/* By a signal, or by the front's end. */
static bool is_told_to_end(const struct keeper *keeper)
{
    struct relay relay;
    return recv(keeper->supervisor->link, &relay, sizeof relay, 0) != sizeof relay ||
           relay.signal == SIGINT || relay.signal == SIGTERM || relay.signal == SIGHUP;
}

/* Whoever killed the command wants it over with. A session is always ended from outside. */
static bool has_ended_in_order(const struct keeper *keeper)
{
    return !keeper->abandoned && !must_end_early(keeper) &&
           (keeper->is_asked_to_stop || (!keeper->command && WIFEXITED(keeper->status)));
}

static void await_delivery(struct keeper *keeper, uint64_t deadline)
{
    struct network *network = &keeper->supervisor->network;
    uint64_t time = now(), longest = (uint64_t)DELIVERY_LONGEST_SECONDS * 1000;
    /* As after --timeout itself, there is a little grace. */
    deadline = (deadline < time + longest ? deadline : time + longest) + GRACE_MILLISECONDS;
    for (network_finish(network); network_is_delivering(network) && time < deadline; time = now()) {
        struct pollfd events[1 + NETWORK_EVENT_COUNT] = {{keeper->supervisor->link, POLLIN, 0}};
        network_list_events(network, events + 1);
        poll(events, 1 + NETWORK_EVENT_COUNT, (int)(deadline - time));
        network_take_events(network, events + 1);
        if (events[0].revents && is_told_to_end(keeper))
            return;
    }
}

static void open_links_to_command(struct keeper *keeper)
{
    struct supervisor *supervisor = keeper->supervisor;
    int ends[2] = {-1, 0};
    if (status_is_wanted())
        must(pipe2(ends, O_CLOEXEC), "watch the command");
    keeper->starting = ends[0];
    supervisor->starting = ends[1];
    if (tells_commands_of_holes(supervisor) ||
        (supervisor->launcher.is_session && supervisor->network.proxy.process))
        must(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, supervisor->launcher.denials),
             "watch the command");
    supervisor->network.refusals.session = supervisor->launcher.denials[0];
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
    if (supervisor->pid_namespace) {
        must(machine_mount_proc("/proc"), "mount /proc");
        close(supervisor->proc);
        supervisor->proc = tree_open_proc();
    }
    int ends[2] = {-1, -1};
    hole_watch_start(&keeper->holes);
    if (supervisor->holes.found.cuts.count) {
        must(pipe2(ends, O_CLOEXEC | O_NONBLOCK), "watch the holes");
        supervisor->mounts_made = ends[1];
    }
    keeper->setting_up = ends[0];
    open_links_to_command(keeper);
    keeper->command = (pid_t)must(cgroup_fork(&supervisor->cgroup), "start the command");
    if (keeper->command == 0) {
        /* A session's launcher never execs, and would keep the front from seeing that we are gone.
         */
        close(supervisor->link);
        close(keeper->children);
        close(supervisor->proc);
        hole_watch_close(&keeper->holes);
        if (ends[0] >= 0)
            close(ends[0]);
        supervisor_become_command(supervisor);
    }
    if (ends[1] >= 0)
        close(ends[1]);
    if (supervisor->starting)
        close(supervisor->starting);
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

static void report_end(struct keeper *keeper, struct event event, uint64_t started)
{
    const struct supervisor *supervisor = keeper->supervisor;
    struct rusage usage;
    if (!status_is_wanted() || getrusage(RUSAGE_CHILDREN, &usage) < 0)
        return;
    event.denied_count = supervisor->network.refusals.total;
    status_fill_usage(&event, &usage, started);
    if (must_end_early(keeper))
        format(event.message, sizeof event.message, "%s",
               keeper->holes.lost
                   ? "a protected or hidden path was replaced and could not be guarded again"
                   : supervisor->network.lost);
    status_report(&event);
}

void keeper_run(struct supervisor *supervisor)
{
    struct keeper keeper = {supervisor, .holes = {&supervisor->launch, &supervisor->holes,
                                                  .has_private_view = supervisor->private_view}};
    int log = hints_open_log(supervisor->launch.abi);
    /* The /proc that we are about to mount for a pid namespace shows no tracer outside it. */
    bool has_outer_tracer = supervisor->pid_namespace && hints_are_left_to_tracer();
    supervisor->launch.logs_denials = log >= 0;
    uint64_t started = supervisor->started = status_now();
    start(&keeper);
    unsigned command = (unsigned)keeper.command;
    /* Rounded up, so that a session's launcher, which counts microseconds, agrees that it is late.
     */
    uint64_t deadline = supervisor->timeout ? now() + 1 + supervisor->timeout : UINT64_MAX;
    bool in_time = watch(&keeper, deadline, false);
    if (!in_time || keeper.is_asked_to_stop) {
        tree_ask_to_end(supervisor->proc);
        watch(&keeper, now() + GRACE_MILLISECONDS, true);
    }
    check_holes_at_end(&keeper);
    /* A parent that is only there to report, or for the proxy, leaves the command's daemons be. */
    bool holds_tree = supervisor->timeout || supervisor->cgroup.directory >= 0 ||
                      keeper.abandoned || must_end_early(&keeper) ||
                      (supervisor->launcher.is_launcher && !supervisor->launcher.keeps_daemons) ||
                      supervisor->fresh_temp.directory;
    if (!keeper.alone && (holds_tree || supervisor->pid_namespace))
        tree_kill(supervisor->proc, &supervisor->cgroup);
    bool out_of_memory = cgroup_ran_out_of_memory(&supervisor->cgroup);
    cgroup_remove(&supervisor->cgroup);
    fresh_temp_remove_all(&supervisor->fresh_temp);
    /* Not left to the front, which a launcher kills when its job is refused or released. */
    secrets_finish(supervisor);
    report_start(&keeper);
    if (in_time && has_ended_in_order(&keeper))
        await_delivery(&keeper, deadline);
    /* Only now, since a full pipe on standard error could block us. */
    if (supervisor->holes.holes.count) {
        appeared_report(&supervisor->launch, &supervisor->holes);
        hole_watch_report(&keeper.holes);
    }
    network_report(&supervisor->network, keeper.status != 0);
    report_end(&keeper,
               (struct event){EVENT_EXITED, keeper.command ? SIGKILL : keeper.status,
                              .timed_out = !in_time, .out_of_memory = out_of_memory},
               started);
    keeper.status = must_end_early(&keeper) ? STATUS_SETUP << 8 : keeper.status;
    if (out_of_memory)
        say("the command was killed for going over its --memory limit");
    if (!in_time)
        say("timed out after %s: the command was ended by --timeout",
            duration_text(supervisor->timeout));
    if (in_time && !out_of_memory && !keeper.abandoned && WIFEXITED(keeper.status) &&
        WEXITSTATUS(keeper.status) && WEXITSTATUS(keeper.status) != STATUS_SETUP &&
        !has_outer_tracer)
        hints_print(log, command);
    tell(&keeper,
         (struct command_event){COMMAND_ENDED, in_time ? keeper.status : STATUS_TIMEOUT << 8, 0});
    _exit(0);
}
