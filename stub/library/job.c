#include "stub/library/library.h"
#include "stub/system/status.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct denial {
    struct bulle_denial shown;
    struct event event;
    struct denial *next;
};

struct bulle_job {
    int channel, process;
    struct event last;
    struct denial *denials;
};

static bool add_descriptor(struct launcher_job *job, struct bulle_descriptor given,
                           struct event *failure)
{
    struct launcher_request *request = &job->request;
    size_t at = 0;
    while (at < request->descriptor_count && request->numbers[at] != given.to)
        at++;
    if (given.to < 0 || given.to > LAUNCHER_HIGHEST_DESCRIPTOR || at == LAUNCHER_MOST_DESCRIPTORS)
        return launcher_fail(failure, STATUS_USAGE,
                             "a job takes at most %d descriptors, with numbers up to %d",
                             LAUNCHER_MOST_DESCRIPTORS, LAUNCHER_HIGHEST_DESCRIPTOR);
    request->descriptor_count += at == request->descriptor_count;
    request->numbers[at] = given.to;
    job->descriptors[at] = given.from;
    return true;
}

static bool add_descriptors(struct launcher_job *job, const struct bulle_command *command,
                            struct event *failure)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        add_descriptor(job, (struct bulle_descriptor){stream, stream}, failure);
    for (size_t i = 0; i < command->descriptor_count; i++)
        if (!add_descriptor(job, command->descriptors[i], failure))
            return false;
    return true;
}

/* Returns the channel, or -1. */
static int spawn(const bulle_sandbox *sandbox, const struct bulle_command *command,
                 struct event *event)
{
    static const char *const none[] = {NULL};
    char *directory = command->directory ? library_absolute("", "", command->directory) : NULL;
    char **given_paths =
        directory || !command->directory ||
                launcher_fail(event, STATUS_POLICY, "cannot start in %s: %m", command->directory)
            ? library_given_paths(command->parameters, command->parameter_count, event)
            : NULL;
    struct launcher_job job = {
        directory, command->arguments ? command->arguments : none,
        command->environment ? command->environment
        : environ            ? (const char *const *)environ
                             : none,
        (const char *const *)given_paths,
        .request = {command->timeout_milliseconds < 1ULL << 48 ? command->timeout_milliseconds : 0,
                    .umask = -1, .is_quiet = sandbox->is_quiet}};
    int channel = given_paths && add_descriptors(&job, command, event)
                      ? launcher_spawn(&sandbox->client, &job, event)
                      : -1;
    library_free_texts(given_paths);
    free(directory);
    return channel;
}

EXPORTED bulle_job *bulle_spawn(bulle_sandbox *sandbox, const struct bulle_command *given,
                                struct bulle_error *error)
{
    struct bulle_command command = {0};
    struct event event;
    bulle_job *job = calloc(1, sizeof *job);
    if ((job || launcher_fail(&event, STATUS_SETUP, "out of memory")) &&
        library_take(&command, sizeof command, given, &event) &&
        (job->channel = spawn(sandbox, &command, &event)) >= 0) {
        job->process = event.process;
        job->last = event;
        return job;
    }
    free(job);
    return library_fail(error, &event);
}

static void add_denial(bulle_job *job)
{
    struct denial **end = &job->denials;
    while (*end)
        end = &(*end)->next;
    if (!(*end = calloc(1, sizeof **end)))
        return;
    (*end)->event = job->last;
    (*end)->shown =
        (struct bulle_denial){(*end)->event.host, job->last.port, (*end)->event.message};
}

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static bool await_end(bulle_job *job, int milliseconds)
{
    int64_t deadline = milliseconds > 0 ? now() + milliseconds : 0;
    while (job->last.kind != EVENT_EXITED) {
        int64_t left = deadline ? deadline - now() : 0;
        if (milliseconds >= 0 &&
            poll(&(struct pollfd){job->channel, POLLIN, 0}, 1, left > 0 ? (int)left : 0) < 1)
            return false;
        launcher_next_event(job->channel, &job->last);
        if (job->last.kind == EVENT_DENIED)
            add_denial(job);
    }
    return true;
}

EXPORTED int bulle_wait(bulle_job *job, int milliseconds, struct bulle_status *status,
                        struct bulle_error *error)
{
    const struct event *end = &job->last;
    struct event failure;
    if (status && status->size < sizeof *status) {
        launcher_fail(&failure, STATUS_USAGE, "set the structure's member \"size\" to its sizeof");
        library_fail(error, &failure);
        return -1;
    }
    if (!await_end(job, milliseconds))
        return 0;
    if (*end->message) {
        library_fail(error, end);
        return -1;
    }
    if (status)
        *status = (struct bulle_status){status->size,
                                        WIFEXITED(end->status) ? WEXITSTATUS(end->status) : -1,
                                        WIFSIGNALED(end->status) ? WTERMSIG(end->status) : 0,
                                        end->timed_out,
                                        end->out_of_memory,
                                        end->wall_microseconds,
                                        end->user_microseconds,
                                        end->system_microseconds,
                                        end->peak_memory_bytes};
    return 1;
}

EXPORTED int bulle_signal(bulle_job *job, int signal)
{
    return launcher_signal(job->channel, signal) ? 0 : -1;
}

EXPORTED int bulle_job_descriptor(const bulle_job *job)
{
    return job->channel;
}

EXPORTED int bulle_job_pid(const bulle_job *job)
{
    return job->process;
}

EXPORTED const struct bulle_denial *bulle_job_denial(const bulle_job *job, size_t index)
{
    const struct denial *denial = job->denials;
    for (; denial && index; index--)
        denial = denial->next;
    return denial ? &denial->shown : NULL;
}

EXPORTED void bulle_release(bulle_job *job)
{
    if (!job)
        return;
    close(job->channel);
    for (struct denial *next; job->denials; job->denials = next) {
        next = job->denials->next;
        free(job->denials);
    }
    free(job);
}
