/* Work that a resource limit should refuse. Each action does a bounded amount of it. */
#include "stub/system/kernel.h"
#include "tests/tools/probe.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static long use_memory(char **mebibytes)
{
    size_t size = (size_t)number(*mebibytes) << 20;
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return -1;
    for (size_t at = 0; at < size; at += 4096)
        memory[at] = 1;
    return 0;
}

static long use_processor(char **milliseconds)
{
    struct timespec used = {0};
    while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < number(*milliseconds))
        if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) < 0)
            return -1;
    return 0;
}

/* A child counts until it is reaped, so they need not stay alive. */
static long use_processes(char **children)
{
    pid_t child = 1;
    for (long left = number(*children); left > 0 && child > 0; left--)
        if ((child = fork()) == 0)
            _exit(0);
    return child;
}

static long use_descriptor(char **descriptor)
{
    return dup2(STDERR_FILENO, (int)number(*descriptor));
}

static long use_file_size(char **bytes)
{
    int file = open("grown", O_WRONLY | O_CREAT, 0600);
    signal(SIGXFSZ, SIG_IGN);
    return file < 0 ? -1 : pwrite(file, "", 1, number(*bytes) - 1);
}

/* raise NAME VALUE: sets the soft limit, and the hard one too if it is lower. */
static long raise_limit(char **arguments)
{
    struct rlimit limit;
    int which = !strcmp(*arguments, "nofile")  ? RLIMIT_NOFILE
                : !strcmp(*arguments, "fsize") ? RLIMIT_FSIZE
                                               : RLIMIT_CPU;
    if (getrlimit(which, &limit) < 0)
        return -1;
    limit.rlim_cur = (rlim_t)number(arguments[1]);
    limit.rlim_max = limit.rlim_max < limit.rlim_cur ? limit.rlim_cur : limit.rlim_max;
    return setrlimit(which, &limit);
}

#if defined(__linux__)
/* O_PATH needs no grant, so Landlock has no say in this. */
static long clone_into_cgroup(char **path)
{
    int cgroup = open(*path, O_PATH);
    if (cgroup < 0)
        _exit(64);
    struct kernel_clone_arguments arguments = {
        .flags = KERNEL_CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = (uint64_t)cgroup};
    long child = syscall(KERNEL_CLONE3, &arguments, sizeof arguments);
    if (child == 0)
        _exit(0);
    return child < 0 ? -1 : wait(NULL);
}
#endif

/* put FILE TEXT */
static long put_text(char **arguments)
{
    int file = open(arguments[0], O_WRONLY);
    return file < 0 ? -1 : write(file, arguments[1], strlen(arguments[1]));
}

const struct action limit_actions[] = {
    {"use-memory", 1, use_memory},
    {"use-processor", 1, use_processor},
    {"use-processes", 1, use_processes},
    {"use-descriptor", 1, use_descriptor},
    {"use-file-size", 1, use_file_size},
    {"raise", 2, raise_limit},
#if defined(__linux__)
    {"clone-into", 1, clone_into_cgroup},
#endif
    {"put", 2, put_text},
    {0},
};
