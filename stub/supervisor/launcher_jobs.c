/* The jobs that are running: their signals, their time and their end. */
#include "stub/exec/landlock.h"
#include "stub/supervisor/launcher.h"
#include "stub/supervisor/status.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_DENIALS_TOLD = 64, PATIENCE_MILLISECONDS = 1000 };
/* After a session's timeout. It is less than the keeper gives us, so that we can still report. */
enum { GRACE_MICROSECONDS = 800 * 1000 };

/* The work of a large tree is left to a child, so that it holds up no other job. */
static void remove_temp(const struct launcher *launcher, unsigned number)
{
    const struct fresh_temp *fresh = &launcher->supervisor->fresh_temp;
    if (number && !fresh_temp_remove(fresh, number, true) && fork() == 0) {
        launch_close_other_descriptors(&(struct launch){.status_descriptor = fresh->directory});
        _exit(!fresh_temp_remove(fresh, number, false));
    }
}

static void close_channel(const struct launcher *launcher, struct job *job)
{
    if (job->channel < 0)
        return;
    /* A child may have a copy, which would keep it in the set. */
    epoll_ctl(launcher->events, EPOLL_CTL_DEL, job->channel, NULL);
    close(job->channel);
    job->channel = -1;
}

static void discard(const struct launcher *launcher, struct job *job)
{
    close_channel(launcher, job);
    remove_temp(launcher, job->temp);
    free(job->denials_told);
    free(job);
}

/* 0 if there is none. */
static uint64_t sessions_deadline(const struct launcher *launcher)
{
    const struct supervisor *supervisor = launcher->supervisor;
    return supervisor->timeout ? supervisor->started + supervisor->timeout * 1000 : 0;
}

void jobs_add(struct launcher *launcher, const struct job_request *request)
{
    struct job *job = malloc(sizeof *job);
    if (!job) {
        close(request->channel);
        return;
    }
    *job = (struct job){.channel = request->channel,
                        .temp = launcher->next.temp,
                        .started = status_now(),
                        .keeps_daemons = request->head.keeps_daemons ||
                                         launcher->supervisor->launcher.is_session};
    job_start(launcher, request, job);
    if (!job->process) {
        discard(launcher, job);
        return;
    }
    if (request->head.timeout && !job->is_supervised)
        job->deadline = job->started + request->head.timeout * 1000;
    uint64_t last_moment = sessions_deadline(launcher) + GRACE_MICROSECONDS;
    if (sessions_deadline(launcher) && (!job->deadline || last_moment < job->deadline))
        job->deadline = last_moment;
    job->next = launcher->jobs;
    launcher->jobs = job;
}

/* A job is a process group. A supervised run passes a signal on by itself, but cannot pass on the
 * one that stops it. */
static void send_signal(const struct job *job, int number)
{
    bool is_passed_on = job->is_supervised && number != SIGSTOP && number != SIGCONT;
    if (is_passed_on || killpg(job->process, number) < 0)
        kill(job->process, number);
}

void jobs_take_signal(struct launcher *launcher, struct job *job)
{
    int number;
    ssize_t size = recv(job->channel, &number, sizeof number, MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN)
        return;
    send_signal(job, size == sizeof number ? number : SIGKILL);
    if (size != sizeof number)
        close_channel(launcher, job);
}

static void tell(const struct job *job, const struct event *event)
{
    send(job->channel, event, sizeof *event, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static uint64_t hash_of(const char *text)
{
    uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */
    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * 0x100000001B3;
    return hash;
}

static void tell_once(struct job *job, const struct event *event)
{
    uint64_t hash = hash_of(event->message);
    size_t at = 0;
    if (!job->denials_told && !(job->denials_told = calloc(MOST_DENIALS_TOLD, sizeof hash)))
        return;
    while (at < MOST_DENIALS_TOLD && job->denials_told[at] && job->denials_told[at] != hash)
        at++;
    job->denied_count += event->kind == EVENT_DENIED;
    if (at == MOST_DENIALS_TOLD || job->denials_told[at])
        return;
    job->denials_told[at] = hash;
    tell(job, event);
}

/* Which of a session's commands made the connection cannot be told, so all that run hear of it. */
bool jobs_take_denial(struct launcher *launcher, int flags)
{
    struct event event;
    if (recv(launcher->supervisor->launcher.denials[1], &event, sizeof event, flags) !=
            sizeof event ||
        event.kind == EVENT_EXITED)
        return false;
    for (struct job *job = launcher->jobs; job; job = job->next)
        tell_once(job, &event);
    return true;
}

/* A refusal may still be on its way through the keeper, which answers once it has passed all on. */
static void collect_denials(struct launcher *launcher)
{
    int link = launcher->supervisor->launcher.denials[1];
    if (link && send(link, "", 1, MSG_NOSIGNAL) == 1)
        while (jobs_take_denial(launcher, 0))
            ;
}

static void finish(struct launcher *launcher, struct job **place, int status,
                   const struct rusage *usage)
{
    struct job *job = *place;
    if (!job->is_supervised) {
        uint64_t deadline = sessions_deadline(launcher);
        job->timed_out |= deadline && status_now() >= deadline;
        collect_denials(launcher);
        struct event event = {EVENT_EXITED, status, .denied_count = job->denied_count,
                              .timed_out = job->timed_out};
        status_fill_usage(&event, usage, job->started);
        tell(job, &event);
    }
    *place = job->next;
    discard(launcher, job);
}

static pid_t find_ended_child(void)
{
    siginfo_t ended = {0};
    return waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 ? ended.si_pid : 0;
}

void jobs_reap(struct launcher *launcher)
{
    struct rusage usage;
    int status;
    for (pid_t child; (child = find_ended_child());) {
        struct job **place = &launcher->jobs;
        while (*place && (*place)->process != child)
            place = &(*place)->next;
        /* Until it is reaped, no other group can have its number. */
        if (*place && !(*place)->is_supervised && !(*place)->keeps_daemons)
            killpg(child, SIGKILL);
        if (wait4(child, &status, __WALL, &usage) == child && *place)
            finish(launcher, place, status, &usage);
    }
}

int jobs_keep_time(struct launcher *launcher)
{
    uint64_t now = status_now(), soonest = UINT64_MAX;
    for (struct job *job = launcher->jobs; job; job = job->next) {
        if (!job->deadline || job->timed_out)
            continue;
        if ((job->timed_out = now >= job->deadline))
            send_signal(job, SIGKILL);
        else if (job->deadline - now < soonest)
            soonest = job->deadline - now;
    }
    return soonest == UINT64_MAX         ? -1
           : soonest / 1000 >= INT32_MAX ? INT32_MAX
                                         : (int)(soonest / 1000) + 1;
}

/* The keeper of a supervised job has a cgroup to remove, so it gets a moment to end by itself. */
void jobs_kill_all(struct launcher *launcher)
{
    bool has_keepers = false;
    for (const struct job *job = launcher->jobs; job; job = job->next) {
        has_keepers |= job->is_supervised;
        send_signal(job, SIGKILL);
    }
    for (int waited = 0; has_keepers && waited < PATIENCE_MILLISECONDS; waited++) {
        pid_t child = waitpid(-1, NULL, WNOHANG | __WALL);
        has_keepers = child >= 0;
        if (child == 0)
            poll(NULL, 0, 1);
    }
    tree_kill(tree_open_proc(), &(struct cgroup){.directory = -1});
}
