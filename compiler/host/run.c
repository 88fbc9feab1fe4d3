#include "compiler/host/run.h"

#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LARGEST_OUTPUT = 256 << 20 };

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

static _Noreturn void become(struct host *host, const struct run *run, int output)
{
    int null = run->silent ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;
    bool ready =
        (output < 0 || dup2(output, STDOUT_FILENO) >= 0) &&
        (!run->silent || (dup2(null, STDIN_FILENO) >= 0 && dup2(null, STDERR_FILENO) >= 0)) &&
        (!run->directory || chdir(run->directory) == 0) &&
        (!run->milliseconds || setpgid(0, 0) == 0);
    char *const *arguments = run_vector(host->arena, &run->arguments);
    if (ready)
        execve(arguments[0], arguments,
               run->environment ? run_vector(host->arena, run->environment) : host->environment);
    _exit(STATUS_NOT_FOUND);
}

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000LL + time.tv_nsec / 1000000;
}

/* False if the program has to be stopped. */
static bool collect(struct report *report, const struct run *run, int pipe)
{
    long long start = now(), deadline = start + run->milliseconds;
    while (run->output->size < LARGEST_OUTPUT) {
        char bytes[16384];
        struct pollfd watched = {.fd = pipe, .events = POLLIN};
        long long left = deadline - now();
        if (run->milliseconds && (left <= 0 || poll(&watched, 1, (int)left) == 0))
            return false;
        while (run->progress && poll(&watched, 1, 1000) == 0) {
            report_note(report, "%s: %lld s", run->progress, (now() - start) / 1000);
            report_flush(report);
        }
        ssize_t got = read(pipe, bytes, sizeof bytes);
        if (got == 0 || (got < 0 && errno != EINTR))
            return got == 0;
        buffer_add(run->output, bytes, got > 0 ? (size_t)got : 0);
    }
    return false;
}

int run_wait(int process)
{
    int status;
    while (waitpid(process, &status, 0) < 0)
        if (errno != EINTR)
            return STATUS_NOT_FOUND;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

struct running run_start(struct host *host, const struct run *run)
{
    int ends[2] = {-1, run->output_to_error ? STDERR_FILENO : -1};
    if (run->output && (pipe(ends) < 0 || fcntl(ends[0], F_SETFD, FD_CLOEXEC) < 0 ||
                        fcntl(ends[1], F_SETFD, FD_CLOEXEC) < 0))
        return (struct running){run, -1, -1};
    pid_t child = fork();
    if (child == 0)
        become(host, run, ends[1]);
    if (run->output)
        close(ends[1]);
    return (struct running){run, child, ends[0]};
}

int run_finish(struct host *host, struct running running)
{
    if (running.output >= 0) {
        if (running.process > 1 && !collect(host->report, running.run, running.output))
            kill(running.run->milliseconds ? -running.process : running.process, SIGKILL);
        close(running.output);
    }
    return running.process < 0 ? STATUS_NOT_FOUND : run_wait(running.process);
}

int run_program(struct host *host, const struct run *run)
{
    return run_finish(host, run_start(host, run));
}
