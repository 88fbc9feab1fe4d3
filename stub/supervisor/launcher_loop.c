/* The launcher's one loop. It never blocks on a client. */
#include "stub/supervisor/launcher.h"
#include "stub/system/launcher/sessions.h"

#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* Anyone can connect, so those that have not sent the token yet get few places. */
enum { MOST_STRANGERS = 64 };

/* An event holds the address of a job, or else a descriptor and one of these. */
enum source { OWNER, CLIENT, STRANGER, LISTENER, SIGNALS, DENIALS };
enum { IS_NO_JOB = 1 };

static int strangers[MOST_STRANGERS];

static bool watch(const struct launcher *launcher, int operation, int descriptor,
                  enum source source)
{
    struct epoll_event event = {EPOLLIN,
                                {.u64 = (uint64_t)descriptor << 32 | source << 1 | IS_NO_JOB}};
    return epoll_ctl(launcher->events, operation, descriptor, &event) == 0;
}

static void hang_up(const struct launcher *launcher, int client)
{
    epoll_ctl(launcher->events, EPOLL_CTL_DEL, client, NULL);
    close(client);
}

/* False if the client has gone. */
static bool take_request(struct launcher *launcher, int control)
{
    struct job_request request;
    bool is_open = job_request_receive(control, &request);
    if (request.channel < 0)
        return is_open;
    job_refresh_rules(launcher);
    jobs_add(launcher, &request);
    job_request_release(&request);
    job_prepare_next(launcher);
    return true;
}

/* The one that has waited longest makes room. */
static void admit_stranger(const struct launcher *launcher, int listener)
{
    static size_t next;
    int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (client < 0) {
        poll(NULL, 0, 1);
        return;
    }
    int *place = &strangers[next++ % MOST_STRANGERS];
    if (*place)
        hang_up(launcher, *place);
    *place = watch(launcher, EPOLL_CTL_ADD, client, STRANGER) ? client : 0;
    if (!*place)
        close(client);
}

static void check_token(const struct launcher *launcher, int client)
{
    uint8_t token[SESSION_TOKEN_SIZE + 1] = {0}, difference = 0;
    ssize_t size = recv(client, token, sizeof token, MSG_DONTWAIT);
    for (size_t i = 0; i < SESSION_TOKEN_SIZE; i++)
        difference |= token[i] ^ launcher->supervisor->launcher.token[i];
    for (size_t i = 0; i < MOST_STRANGERS; i++)
        strangers[i] = strangers[i] == client ? 0 : strangers[i];
    if (size != SESSION_TOKEN_SIZE || difference || !watch(launcher, EPOLL_CTL_MOD, client, CLIENT))
        hang_up(launcher, client);
}

/* In a session the keeper asks every process to end, and we stay to report on those that do. */
static void take_signal(struct launcher *launcher, int signals)
{
    struct signalfd_siginfo signal;
    if (read(signals, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGCHLD)
        jobs_reap(launcher);
    else if (launcher->supervisor->launcher.is_session && (pid_t)signal.ssi_pid == getppid())
        launcher->is_stopping = true;
}

/* False if the launcher is to end. */
static bool take_event(struct launcher *launcher, enum source source, int descriptor)
{
    if (source == OWNER && !take_request(launcher, descriptor))
        return false;
    if (source == CLIENT && !take_request(launcher, descriptor))
        hang_up(launcher, descriptor);
    else if (source == LISTENER)
        admit_stranger(launcher, descriptor);
    else if (source == STRANGER)
        check_token(launcher, descriptor);
    else if (source == SIGNALS)
        take_signal(launcher, descriptor);
    else if (source == DENIALS)
        jobs_take_denial(launcher, MSG_DONTWAIT);
    return !launcher->is_stopping || launcher->jobs;
}

void launcher_watch(struct launcher *launcher)
{
    const struct launcher_settings *settings = &launcher->supervisor->launcher;
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    sigaddset(&wanted, SIGTERM);
    launcher->events = epoll_create1(EPOLL_CLOEXEC);
    bool is_watching =
        watch(launcher, EPOLL_CTL_ADD, signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK),
              SIGNALS) &&
        (settings->listener ? watch(launcher, EPOLL_CTL_ADD, settings->listener, LISTENER)
                            : watch(launcher, EPOLL_CTL_ADD, LAUNCHER_CONTROL_DESCRIPTOR, OWNER)) &&
        (!settings->denials[1] || watch(launcher, EPOLL_CTL_ADD, settings->denials[1], DENIALS));
    must(is_watching ? 0 : -1, "watch for requests");
}

/* One event at a time, since taking one can end the job that the next is for. */
void launcher_serve(struct launcher *launcher)
{
    for (struct epoll_event event;;) {
        if (epoll_wait(launcher->events, &event, 1, jobs_keep_time(launcher)) < 1)
            continue;
        if (!(event.data.u64 & IS_NO_JOB))
            jobs_take_signal(launcher, event.data.ptr);
        else if (!take_event(launcher, (uint32_t)event.data.u64 >> 1, (int)(event.data.u64 >> 32)))
            return;
    }
}
