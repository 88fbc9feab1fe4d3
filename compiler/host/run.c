#include "compiler/host/run.h"

#include "compiler/host/progress.h"
#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_OUTPUT = 256 << 20 };

void run_prepare_process(struct host *host)
{
    host->caller_ignores_sigchld = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
            return;
}

void run_restore_sigchld(const struct host *host)
{
    if (host->caller_ignores_sigchld)
        signal(SIGCHLD, SIG_IGN);
}

char *const *run_vector(struct arena *arena, const text_list *list)
{
    char **vector = arena_allocate(arena, list->count + 1, sizeof(char *));
    for (size_t i = 0; i < list->count; i++)
        vector[i] = (char *)list->items[i];
    return vector;
}

const char *run_find(struct host *host, const char *search_path, const char *name)
{
    text_list directories =
        text_split(host->arena, search_path ? search_path : "/usr/bin:/bin", ':');
    LIST_EACH (directory, &directories) {
        const char *path = path_join(host->arena, *directory, name);
        if (*path == '/' && host_walk(host, "/", path).executable)
            return path;
    }
    return NULL;
}

static bool redirect(int from, int to)
{
    return from < 0 || dup2(from, to) >= 0;
}

static _Noreturn void become(struct host *host, const struct run *run, int output, int errors)
{
    int null = run->silent ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;
    bool ready =
        redirect(output, STDOUT_FILENO) && redirect(errors, STDERR_FILENO) &&
        (!run->silent || (dup2(null, STDIN_FILENO) >= 0 && dup2(null, STDERR_FILENO) >= 0)) &&
        (!run->input || dup2(open(run->input, O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0) &&
        (!run->directory || chdir(run->directory) == 0) &&
        (!(run->milliseconds || run->detached) || setpgid(0, 0) == 0);
    char *const *arguments = run_vector(host->arena, &run->arguments);
    if (ready)
        execve(arguments[0], arguments,
               run->environment ? run_vector(host->arena, run->environment) : host->environment);
    _exit(STATUS_NOT_FOUND);
}

/* At the end of the pipe it is watched no more. False after an error. */
static bool read_some(struct pollfd *pipe, struct buffer *buffer)
{
    char bytes[16384];
    if (!pipe->revents)
        return true;
    ssize_t got = read(pipe->fd, bytes, sizeof bytes);
    if (got == 0)
        pipe->fd = -1;
    buffer_add(buffer, bytes, got > 0 ? (size_t)got : 0);
    return (got >= 0 || errno == EINTR) && buffer->size < LARGEST_OUTPUT;
}

/* False if the program has to be stopped. */
static bool collect(struct report *report, struct running running)
{
    const struct run *run = running.run;
    struct pollfd pipes[] = {{running.output, POLLIN, 0}, {running.errors, POLLIN, 0}};
    struct progress progress = progress_start(report, run->progress);
    while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
        long long left = run->milliseconds ? progress.started + run->milliseconds - progress_now()
                                           : PROGRESS_INTERVAL;
        int ready = left > 0 ? poll(pipes, COUNT_OF(pipes), (int)left) : 0;
        if (left <= 0 || (ready < 0 && errno != EINTR) ||
            (ready > 0 && !(read_some(pipes, run->output) && read_some(pipes + 1, run->errors))))
            return false;
        progress_tick(&progress);
    }
    return true;
}

int run_wait(int process)
{
    int status;
    while (waitpid(process, &status, 0) < 0)
        if (errno != EINTR)
            return STATUS_NOT_FOUND;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static bool open_pipe(int ends[2])
{
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

struct running run_start(struct host *host, const struct run *run)
{
    int output[2] = {-1, run->output_to_error ? STDERR_FILENO : -1}, errors[2] = {-1, -1};
    if ((run->output && !open_pipe(output)) || (run->errors && !open_pipe(errors)))
        return (struct running){run, -1, -1, -1};
    pid_t child = fork();
    if (child == 0)
        become(host, run, output[1], errors[1]);
    if (run->output)
        close(output[1]);
    if (run->errors)
        close(errors[1]);
    return (struct running){run, child, output[0], errors[0]};
}

int run_finish(struct host *host, struct running running)
{
    if (running.output >= 0) {
        if (running.process > 1 && !collect(host->report, running))
            kill(running.run->milliseconds ? -running.process : running.process, SIGKILL);
        close(running.output);
    }
    if (running.errors >= 0)
        close(running.errors);
    return running.process < 0 ? STATUS_NOT_FOUND : run_wait(running.process);
}

int run_program(struct host *host, const struct run *run)
{
    return run_finish(host, run_start(host, run));
}
