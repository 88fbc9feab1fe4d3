#include "stub/library/library.h"
#include "stub/system/status.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Thousands of years, and no overflow in microseconds. */
#define LONGEST_TIMEOUT (1ULL << 48)

struct denial {
    struct bulle_denial shown;
    struct event event;
    struct denial *next;
};

struct bulle_job {
    int channel, process;
    pid_t spawner; /* which alone kills it */
    struct event last;
    atomic_bool has_ended; /* for the threads that signal, which must not read `last` */
    struct denial *denials;
    char *warnings; /* or NULL */
};

static bool add_descriptor(struct launcher_job *job, struct bulle_descriptor given,
                           struct event *failure)
{
    struct launcher_request *request = &job->request;
    size_t at = 0;
    while (at < request->descriptor_count && request->numbers[at] != given.to)
        at++;
    if (given.from < 0)
        return launcher_fail(failure, STATUS_USAGE, "descriptor %d is not open", given.from);
    if (given.to < 0 || given.to > LAUNCHER_HIGHEST_DESCRIPTOR || at == LAUNCHER_MOST_DESCRIPTORS)
        return launcher_fail(failure, STATUS_USAGE,
                             "a job takes at most %d descriptors, with numbers from 0 to %d",
                             LAUNCHER_MOST_DESCRIPTORS, LAUNCHER_HIGHEST_DESCRIPTOR);
    request->descriptor_count += at == request->descriptor_count;
    request->numbers[at] = given.to;
    job->descriptors[at] = given.from;
    return true;
}

/* A standard descriptor that closes on exec counts as closed. It is some other file that took the
 * free number, perhaps the channel that another thread has just made for its own job. */
static bool add_descriptors(struct launcher_job *job, const struct bulle_command *command,
                            struct event *failure)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        job->request.numbers[job->request.descriptor_count++] = stream;
        job->descriptors[stream] = fcntl(stream, F_GETFD) == 0 ? stream : LAUNCHER_NULL_DEVICE;
    }
    for (size_t i = 0; i < command->descriptor_count; i++)
        if (!add_descriptor(job, command->descriptors[i], failure))
            return false;
    return true;
}

static void add_warning(void *context, const struct event *note)
{
    bulle_job *job = context;
    char *longer;
    if (asprintf(&longer, "%sbulle: %s\n", bulle_job_warnings(job), note->message) < 0)
        return;
    free(job->warnings);
    job->warnings = longer;
}

/* Returns the channel, or -1. */
static int spawn(const bulle_sandbox *sandbox, const struct bulle_command *command, bulle_job *job)
{
    static const char *const none[] = {NULL};
    const char *const *own_environment = environ ? (const char *const *)environ : none;
    char *directory = command->directory ? library_absolute("", "", command->directory) : NULL;
    if (command->directory && !directory) {
        launcher_fail(&job->last, STATUS_POLICY, "cannot start in %s: %m", command->directory);
        return -1;
    }
    char **paths = library_given_paths(command->parameters, command->parameter_count, &job->last);
    uint64_t timeout = command->timeout_milliseconds;
    struct launcher_job wanted = {directory,
                                  command->arguments ? command->arguments : none,
                                  command->environment ? command->environment : own_environment,
                                  (const char *const *)paths,
                                  .request = {timeout < LONGEST_TIMEOUT ? timeout : LONGEST_TIMEOUT,
                                              .umask = -1, .is_quiet = sandbox->is_quiet},
                                  .take_note = add_warning,
                                  .context = job};
    int channel = paths && add_descriptors(&wanted, command, &job->last)
                      ? launcher_spawn(&sandbox->client, &wanted, &job->last)
                      : -1;
    library_free_texts(paths);
    free(directory);
    return channel;
}

EXPORTED bulle_job *bulle_spawn(bulle_sandbox *sandbox, const struct bulle_command *given,
                                struct bulle_error *error)
{
    struct bulle_command command = {0};
    bulle_job *job = calloc(1, sizeof *job);
    if (!job)
        return library_fail(error,
                            &(struct event){.status = STATUS_SETUP, .message = "out of memory"});
    if (library_take(&command, sizeof command, given, &job->last) &&
        (job->channel = spawn(sandbox, &command, job)) >= 0) {
        job->process = job->last.process;
        job->spawner = getpid();
        return job;
    }
    library_fail(error, &job->last);
    free(job->warnings);
    free(job);
    return NULL;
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
        else if (job->last.kind == EVENT_NOTE)
            add_warning(job, &job->last);
    }
    job->has_ended = true;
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
    /* The channel stays open for a moment after the report of the end. */
    bool can_send = !job->has_ended && signal >= 0 && signal < NSIG;
    return can_send && launcher_signal(job->channel, signal) ? 0 : -1;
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

EXPORTED const char *bulle_job_warnings(const bulle_job *job)
{
    return job->warnings ? job->warnings : "";
}

EXPORTED void bulle_release(bulle_job *job)
{
    if (!job)
        return;
    /* Closing is not enough while a child that the caller forked holds a copy. */
    if (job->last.kind != EVENT_EXITED && job->spawner == getpid())
        shutdown(job->channel, SHUT_RDWR);
    close(job->channel);
    free(job->warnings);
    for (struct denial *next; job->denials; job->denials = next) {
        next = job->denials->next;
        free(job->denials);
    }
    free(job);
}
