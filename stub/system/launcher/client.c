#include "stub/system/launcher/client.h"

#if defined(__linux__)

#include "stub/system/launcher/passing.h"
#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

bool launcher_fail(struct event *failure, int status, const char *pattern, ...)
{
    va_list arguments;
    int error = errno;
    *failure = (struct event){EVENT_REFUSED, .status = status};
    va_start(arguments, pattern);
    errno = error;
    vsnprintf(failure->message, sizeof failure->message, pattern, arguments);
    va_end(arguments);
    return false;
}

/* Above the numbers that a new launcher is given, too. */
int launcher_keep_clear(int descriptor)
{
    if (descriptor < 0 || descriptor > LAUNCHER_BLOB_DESCRIPTOR)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, LAUNCHER_BLOB_DESCRIPTOR + 1);
    close(descriptor);
    return moved;
}

static void close_if_open(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
}

static bool make_pair(int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return false;
    ends[0] = launcher_keep_clear(ends[0]);
    ends[1] = launcher_keep_clear(ends[1]);
    if (ends[0] >= 0 && ends[1] >= 0)
        return true;
    close_if_open(ends[0]);
    close_if_open(ends[1]);
    errno = EMFILE;
    return false;
}

static bool receive_event(int socket, struct event *event)
{
    return passing_receive(socket, event, sizeof *event, NULL, &(size_t){0}, 0) == sizeof *event;
}

static size_t count_texts(const char *const *texts)
{
    size_t count = 0;
    while (texts[count])
        count++;
    return count;
}

/* The caller's signal settings would otherwise reach every job. */
static int spawn_with(const posix_spawn_file_actions_t *actions, const char **arguments,
                      char *const *environment, pid_t *child)
{
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int error =
        posix_spawn(child, arguments[0], actions, &attributes, (char **)arguments, environment);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Returns an errno. The child forks and exits at once, so that the launcher is no child of ours. */
static int spawn_supervisor(const struct launcher_options *options, const char **arguments,
                            int control, int notes)
{
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    posix_spawn_file_actions_init(&actions);
    bool is_ready =
        (options->blob < 0 ||
         !posix_spawn_file_actions_adddup2(&actions, options->blob, LAUNCHER_BLOB_DESCRIPTOR)) &&
        !posix_spawn_file_actions_adddup2(&actions, control, LAUNCHER_CONTROL_DESCRIPTOR) &&
        !posix_spawn_file_actions_adddup2(&actions, notes, STDERR_FILENO) &&
        !posix_spawn_file_actions_adddup2(&actions, notes, STDOUT_FILENO) &&
        !posix_spawn_file_actions_adddup2(&actions, notes, STDIN_FILENO);
    int error = is_ready ? spawn_with(&actions, arguments, options->environment, &child) : ENOMEM;
    posix_spawn_file_actions_destroy(&actions);
    while (!error && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        ;
    return error;
}

static int run_supervisor(const struct launcher_options *options, int control, int notes)
{
    char kind[256], owner[16];
    size_t count = count_texts(options->arguments);
    const char **arguments = calloc(count + 4, sizeof *arguments);
    if (!arguments)
        return ENOMEM;
    snprintf(kind, sizeof kind, LAUNCHER_OPTION "%s", options->kind);
    snprintf(owner, sizeof owner, "%d", options->owner);
    memcpy(arguments, (const char *[]){options->supervisor, kind, owner}, 3 * sizeof *arguments);
    memcpy(arguments + 3, options->arguments, count * sizeof *arguments);
    int error = spawn_supervisor(options, arguments, control, notes);
    free(arguments);
    return error;
}

static bool await_launcher(const char *supervisor, struct launcher_client *client,
                           struct event *event)
{
    if (!receive_event(client->control, event))
        return launcher_fail(event, STATUS_NO_BACK_END,
                             "%s did not start; it may be of another version", supervisor);
    memcpy(client->digest, event->digest, sizeof client->digest);
    return event->kind == EVENT_STARTED;
}

bool launcher_start(const struct launcher_options *options, struct launcher_client *client,
                    struct event *failure)
{
    int ends[2];
    int notes = launcher_keep_clear(memfd_create("bulle-notes", MFD_CLOEXEC));
    if (notes < 0 || fcntl(notes, F_SETFL, O_APPEND) < 0 || !make_pair(ends)) {
        launcher_fail(failure, STATUS_SETUP, "cannot start a launcher: %m");
        close_if_open(notes);
        return false;
    }
    *client = (struct launcher_client){ends[0], .notes = notes};
    int error = run_supervisor(options, ends[1], notes);
    close(ends[1]);
    errno = error;
    if (error ? launcher_fail(failure, STATUS_NO_BACK_END, "cannot run %s: %m", options->supervisor)
              : await_launcher(options->supervisor, client, failure))
        return true;
    launcher_disconnect(client, true);
    return false;
}

/* With `out` NULL it only measures. */
static size_t add_texts(char *out, size_t size, const char *const *texts)
{
    for (; *texts; size += strlen(*texts++) + 1)
        if (out)
            memcpy(out + size, *texts, strlen(*texts) + 1);
    return size;
}

static size_t add_all_texts(char *out, const struct launcher_job *job)
{
    size_t size = add_texts(out, 0, (const char *[]){job->directory ? job->directory : "", NULL});
    size = add_texts(out, size, job->arguments);
    size = add_texts(out, size, job->environment);
    return add_texts(out, size, job->given_paths);
}

static int hold_in_file(const char *texts, size_t size)
{
    int file = launcher_keep_clear(memfd_create("bulle-request", MFD_CLOEXEC));
    if (file < 0 || write(file, texts, size) == (ssize_t)size)
        return file;
    close(file);
    errno = ENOMEM;
    return -1;
}

static bool send_request(int control, const struct launcher_job *job, int channel, char *texts,
                         size_t size)
{
    struct launcher_request request = job->request;
    int descriptors[PASSING_MOST_DESCRIPTORS] = {channel};
    size_t count = 1 + request.descriptor_count;
    bool is_inline = size <= LAUNCHER_LARGEST_INLINE;
    request.text_size = (uint32_t)size;
    request.argument_count = (uint32_t)count_texts(job->arguments);
    request.variable_count = (uint32_t)count_texts(job->environment);
    request.path_count = (uint32_t)count_texts(job->given_paths);
    memcpy(descriptors + 1, job->descriptors, request.descriptor_count * sizeof(int));
    if (!is_inline && (descriptors[count++] = hold_in_file(texts, size)) < 0)
        return false;
    bool is_sent =
        passing_send(control, (struct iovec[]){{&request, sizeof request}, {texts, size}},
                     1 + is_inline, descriptors, count, 0);
    if (!is_inline)
        close(descriptors[count - 1]);
    return is_sent;
}

static bool submit(int control, const struct launcher_job *job, int channel, struct event *failure)
{
    size_t size = add_all_texts(NULL, job);
    errno = E2BIG;
    char *texts = size <= LAUNCHER_LARGEST_TEXT ? malloc(size) : NULL;
    bool is_sent = texts && send_request(control, job, channel, texts, add_all_texts(texts, job));
    if (!is_sent && (errno == EPIPE || errno == ECONNRESET || errno == ENOTCONN))
        launcher_fail(failure, STATUS_SETUP,
                      "the sandbox has ended, so the command was not started");
    else if (!is_sent)
        launcher_fail(failure, STATUS_SETUP, "cannot hand the command over: %m");
    free(texts);
    return is_sent;
}

/* Before we make any of our own, which could take a closed one's number. */
static bool check_descriptors(const struct launcher_job *job, struct event *failure)
{
    for (size_t i = 0; i < job->request.descriptor_count; i++)
        if (fcntl(job->descriptors[i], F_GETFD) < 0)
            return launcher_fail(failure, STATUS_USAGE, "descriptor %d is not open",
                                 job->descriptors[i]);
    return true;
}

int launcher_spawn(const struct launcher_client *client, const struct launcher_job *job,
                   struct event *event)
{
    int ends[2];
    if (!check_descriptors(job, event) ||
        (!make_pair(ends) &&
         !launcher_fail(event, STATUS_SETUP, "cannot hand the command over: %m")))
        return -1;
    bool is_sent = submit(client->control, job, ends[1], event);
    close(ends[1]);
    if (is_sent && !receive_event(ends[0], event))
        launcher_fail(event, STATUS_SETUP,
                      "the sandbox ended, or ran out of descriptors, as the command was starting");
    if (event->kind == EVENT_STARTED)
        return ends[0];
    close(ends[0]);
    return -1;
}

void launcher_next_event(int channel, struct event *event)
{
    if (!receive_event(channel, event))
        *event = (struct event){EVENT_EXITED, SIGKILL,
                                .message = "the sandbox was ended while the command ran"};
}

bool launcher_signal(int channel, int signal)
{
    return passing_send(channel, &(struct iovec){&signal, sizeof signal}, 1, NULL, 0, 0);
}

void launcher_disconnect(const struct launcher_client *client, bool ends_launcher)
{
    struct event ignored;
    if (ends_launcher && shutdown(client->control, SHUT_WR) == 0)
        while (receive_event(client->control, &ignored))
            ;
    close(client->control);
    close_if_open(client->notes);
}

#endif
