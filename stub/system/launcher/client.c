#include "stub/system/launcher/client.h"

#if defined(__linux__)

#include "stub/system/kernel.h"
#include "stub/system/launcher/passing.h"
#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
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

/* P_PIDFD, which older C libraries do not name. */
enum { WAIT_FOR_PIDFD = 3 };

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
    /* sigfillset leaves out glibc's own two, which posix_spawn would then have ignored. */
    memset(&signals, 0xFF, sizeof signals);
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
    client->name_is_taken = event->status == LAUNCHER_NAME_IS_TAKEN;
    if (client->name_is_taken)
        event->status = STATUS_SETUP;
    if (event->kind != EVENT_STARTED)
        return false;
    int process = launcher_keep_clear((int)syscall(KERNEL_PIDFD_OPEN, event->process, 0));
    client->process = process < 0 ? 0 : process;
    return process >= 0 || launcher_fail(event, STATUS_SETUP, "cannot watch the launcher: %m");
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

static uint32_t add_texts(FILE *out, const char *const *texts)
{
    uint32_t count = 0;
    for (const char *text; (text = texts[count]); count++)
        fwrite(text, 1, strlen(text) + 1, out);
    return count;
}

/* Fills the request's counts in the same pass, since another thread may be setting variables.
 * Returns NULL with errno set if it fails. */
static char *join_texts(const struct launcher_job *job, struct launcher_request *request)
{
    char *texts = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&texts, &size);
    if (!out)
        return NULL;
    add_texts(out, (const char *[]){job->directory ? job->directory : "", NULL});
    request->argument_count = add_texts(out, job->arguments);
    request->variable_count = add_texts(out, job->environment);
    request->path_count = add_texts(out, job->given_paths);
    bool is_whole = !ferror(out);
    is_whole &= fclose(out) == 0;
    request->text_size = (uint32_t)size;
    if (is_whole && size <= LAUNCHER_LARGEST_TEXT)
        return texts;
    free(texts);
    errno = is_whole ? E2BIG : ENOMEM;
    return NULL;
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

/* `*null_device` is -1, or is left for the caller to close. */
static bool list_descriptors(const struct launcher_job *job, int *descriptors, int *null_device)
{
    for (size_t i = 0; i < job->request.descriptor_count; i++) {
        bool is_null = job->descriptors[i] == LAUNCHER_NULL_DEVICE;
        if (is_null && *null_device < 0)
            *null_device = launcher_keep_clear(open("/dev/null", O_RDWR | O_CLOEXEC));
        if ((descriptors[i] = is_null ? *null_device : job->descriptors[i]) < 0)
            return false;
    }
    return true;
}

static bool send_request(int control, const struct launcher_job *job, int channel,
                         struct launcher_request *request, char *texts)
{
    int descriptors[PASSING_MOST_DESCRIPTORS] = {channel}, null_device = -1, file = -1;
    size_t count = 1 + request->descriptor_count, size = request->text_size;
    bool is_inline = size <= LAUNCHER_LARGEST_INLINE;
    bool is_sent =
        list_descriptors(job, descriptors + 1, &null_device) &&
        (is_inline || (file = descriptors[count++] = hold_in_file(texts, size)) >= 0) &&
        passing_send(control, (struct iovec[]){{request, sizeof *request}, {texts, size}},
                     1 + is_inline, descriptors, count, 0);
    close_if_open(file);
    close_if_open(null_device);
    return is_sent;
}

static bool submit(int control, const struct launcher_job *job, int channel, struct event *failure)
{
    struct launcher_request request = job->request;
    char *texts = join_texts(job, &request);
    bool is_sent = texts && send_request(control, job, channel, &request, texts);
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
        if (job->descriptors[i] != LAUNCHER_NULL_DEVICE && fcntl(job->descriptors[i], F_GETFD) < 0)
            return launcher_fail(failure, STATUS_USAGE, "descriptor %d is not open",
                                 job->descriptors[i]);
    return true;
}

static bool await_start(int channel, const struct launcher_job *job, struct event *event)
{
    while (receive_event(channel, event)) {
        if (event->kind != EVENT_NOTE)
            return true;
        if (job->take_note)
            job->take_note(job->context, event);
    }
    return false;
}

int launcher_spawn(const struct launcher_client *client, const struct launcher_job *job,
                   struct event *event)
{
    int ends[2];
    if (!check_descriptors(job, event))
        return -1;
    if (!make_pair(ends)) {
        launcher_fail(event, STATUS_SETUP, "cannot hand the command over: %m");
        return -1;
    }
    bool is_sent = submit(client->control, job, ends[1], event);
    close(ends[1]);
    if (is_sent && !await_start(ends[0], job, event))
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

/* The end of the socket would not tell, since a child that the caller forked may hold a copy. */
void launcher_end(const struct launcher_client *client)
{
    siginfo_t ignored;
    shutdown(client->control, SHUT_WR);
    if (!client->process)
        return;
    while (poll(&(struct pollfd){client->process, POLLIN, 0}, 1, -1) < 0 && errno == EINTR)
        ;
    /* It has become our child after all if we adopt orphans, as a container's first process does.
     */
    waitid((idtype_t)WAIT_FOR_PIDFD, (id_t)client->process, &ignored, WEXITED | WNOHANG);
}

void launcher_disconnect(const struct launcher_client *client, bool ends_launcher)
{
    if (ends_launcher)
        launcher_end(client);
    close(client->control);
    close_if_open(client->notes);
    if (client->process)
        close(client->process);
}

#endif
