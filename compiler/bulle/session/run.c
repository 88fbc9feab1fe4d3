/* Stands in for a command that runs in a session: it gets our descriptors, directory and signals,
 * and we end as it does. */
#include "compiler/bulle/session/session.h"

#if defined(__linux__)

#include "compiler/host/run.h"
#include "grammar/quantity/quantity.h"
#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool parse_descriptor(struct host *host, const char *option, const char *text,
                             int *descriptor)
{
    uint64_t number;
    if (!quantity_parse(text, QUANTITY_COUNT, LAUNCHER_HIGHEST_DESCRIPTOR, &number) ||
        number <= STDERR_FILENO || fcntl((int)number, F_GETFD) < 0)
        return report_error(host->report, NOWHERE,
                            "%s %s: expected an open descriptor from 3 to %d", option, text,
                            LAUNCHER_HIGHEST_DESCRIPTOR);
    *descriptor = (int)number;
    return true;
}

static bool add_descriptors(struct host *host, const struct spawn *spawn, struct launcher_job *job)
{
    struct launcher_request *request = &job->request;
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        job->descriptors[stream] =
            spawn->streams[stream] == SPAWN_INHERIT ? stream : spawn->streams[stream];
        request->numbers[request->descriptor_count++] = stream;
    }
    LIST_EACH (text, &spawn->kept) {
        if (request->descriptor_count == LAUNCHER_MOST_DESCRIPTORS)
            return report_error(host->report, NOWHERE, "at most 64 descriptors can be kept");
        if (spawn->status && text_equal(*text, spawn->status))
            return report_error(host->report, NOWHERE,
                                "--keep-fd %s: that descriptor is for the status", *text);
        int *descriptor = &job->descriptors[request->descriptor_count];
        if (!parse_descriptor(host, "--keep-fd", *text, descriptor))
            return false;
        request->numbers[request->descriptor_count++] = *descriptor;
    }
    return true;
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

/* A command inherits these, which is how nohup works. */
static uint64_t find_ignored_signals(const struct host *host)
{
    uint64_t ignored = 0;
    for (int number = 1; number < NSIG; number++)
        if (number == SIGCHLD ? host->caller_ignores_sigchld : is_ignored(number))
            ignored |= 1ULL << (number - 1);
    return ignored;
}

static int take_over_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    return signalfd(-1, &all, SFD_CLOEXEC);
}

static void take_default_action(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

/* The command is in no terminal's session, where the kernel ignores all but the one way to stop. */
static void pass_signal(int signals, int channel)
{
    struct signalfd_siginfo signal;
    if (read(signals, &signal, sizeof signal) != sizeof signal || signal.ssi_signo == SIGCHLD ||
        (pid_t)signal.ssi_pid == getpid())
        return;
    int number = (int)signal.ssi_signo;
    /* A shell ignores these in $(...), since it could not resume what stopped there. */
    bool stops =
        (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) && !is_ignored(number);
    launcher_signal(channel, stops ? SIGSTOP : number);
    if (!stops)
        return;
    take_default_action(number);
    launcher_signal(channel, SIGCONT);
}

static struct event await_end(struct host *host, int signals, int channel, int status)
{
    struct event event = {.kind = EVENT_STARTED};
    while (event.kind != EVENT_EXITED) {
        struct pollfd events[] = {{channel, POLLIN, 0}, {signals, POLLIN, 0}};
        poll(events, COUNT_OF(events), -1);
        if (events[1].revents)
            pass_signal(signals, channel);
        if (!events[0].revents)
            continue;
        launcher_next_event(channel, &event);
        if (status)
            event_write_json(status, &event);
        if (event.kind == EVENT_NOTE ||
            (event.kind == EVENT_DENIED && !status && !host->report->omits_notes))
            buffer_add_line(&host->report->text, "bulle: %s", event.message);
    }
    return event;
}

static int end_like(struct host *host, const struct event *event)
{
    if (*event->message)
        report_failure(host->report, STATUS_SETUP, NOWHERE, "%s", event->message);
    report_flush(host->report);
    if (!*event->message && !event->timed_out && WIFSIGNALED(event->status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        take_default_action(WTERMSIG(event->status));
    }
    return event_exit_status(event);
}

bool session_check_directory(struct host *host, const char *directory)
{
    return !path_within("/proc/self/cwd", directory) ||
           report_failure(host->report, STATUS_POLICY, NOWHERE,
                          "cannot start in the current directory, which has been removed; "
                          "cd to one that exists");
}

bool session_describe_job(struct host *host, const struct spawn *spawn, struct launcher_job *job)
{
    const char *directory = host_absolute(host, spawn->directory ? spawn->directory : "");
    if (!session_check_directory(host, directory))
        return false;
    text_list given = spawn_absolute_paths(host, spawn);
    mode_t mask = umask(0);
    umask(mask);
    *job = (struct launcher_job){directory,
                                 (const char *const *)run_vector(host->arena, &spawn->command),
                                 (const char *const *)host->environment,
                                 (const char *const *)run_vector(host->arena, &given),
                                 .request = {.umask = (int32_t)mask, .is_quiet = spawn->is_quiet}};
    return add_descriptors(host, spawn, job);
}

int session_run(struct host *host, const struct session *session, const struct spawn *spawn)
{
    int status = 0;
    struct event event;
    struct launcher_job job;
    if ((spawn->status && !parse_descriptor(host, "--status-fd", spawn->status, &status)) ||
        !session_describe_job(host, spawn, &job))
        return 0;
    job.request.ignored_signals = find_ignored_signals(host);
    int signals = launcher_keep_clear(take_over_signals());
    int channel = launcher_spawn(&session->client, &job, &event);
    if (channel < 0)
        return session_report(host, &event);
    host->has_launched = true;
    event.process = getpid();
    if (status)
        event_write_json(status, &event);
    event = await_end(host, signals, channel, status);
    if (*event.message || event.timed_out)
        session_show_last_notes(session);
    return end_like(host, &event);
}

#endif
