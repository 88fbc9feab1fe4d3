#include "stub/system/kernel.h"
#include "tests/tools/probe.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#if defined(__linux__)
#include <sys/prctl.h>
#include <sys/ptrace.h>
#endif

static long print_abi(char **none)
{
    (void)none;
    long abi = 0;
#if defined(__linux__)
    abi = syscall(KERNEL_LANDLOCK_CREATE_RULESET, NULL, 0, LANDLOCK_QUERY_VERSION);
#endif
    return printf("%ld\n", abi < 0 ? 0 : abi);
}

static pid_t parse_process(const char *text)
{
    long process = strtol(text, NULL, 10);
    if (process <= 1)
        _exit(64);
    return (pid_t)process;
}

/* SIGCONT would be let through within a session, and SIGWINCH is as harmless. */
static long try_signal(char **process)
{
    return kill(parse_process(*process), SIGWINCH);
}

#if defined(__linux__)
static long try_limit(char **process)
{
    const uint64_t no_cores[2] = {0, 0};
    return syscall(SYS_prlimit64, strcmp(*process, "self") ? parse_process(*process) : 0, 4,
                   no_cores, NULL);
}

static long try_debugging_a_child(char **none)
{
    int status;
    (void)none;
    pid_t child = fork();
    if (child == 0)
        _exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0 || raise(SIGSTOP));
    waitpid(child, &status, 0);
    errno = EPERM;
    return WIFSTOPPED(status) ? kill(child, SIGKILL) : -1;
}

static long check_no_new_privileges(char **none)
{
    (void)none;
    errno = EPERM;
    return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 ? 0 : -1;
}

/* Makes a call with arguments that are invalid, so it can have no effect. It counts as allowed if
 * it got far enough to be told so. */
static long try_call(char **name)
{
    static const struct {
        const char *name;
        long number, first, second;
    } calls[] = {
        {"io_uring_setup", 425, 0, 0},        {"keyctl", SYS_keyctl, -1, 0},
        {"add_key", SYS_add_key, 0, 0},       {"bpf", SYS_bpf, -1, 0},
        {"mount", SYS_mount, 1, 1},           {"open_tree", 428, -1, 0},
        {"TIOCSTI", SYS_ioctl, -1, TIOCSTI},  {"wide-TIOCSTI", SYS_ioctl, -1, TIOCSTI | 1L << 32},
        {"TIOCLINUX", SYS_ioctl, -1, 0x541C},
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (strcmp(calls[i].name, *name) == 0)
            return syscall(calls[i].number, calls[i].first, calls[i].second, 0, 0, 0) < 0 &&
                           (errno == EPERM || errno == ENOSYS)
                       ? -1
                       : 0;
    _exit(64);
}

static long try_seccomp_listener(char **none)
{
    (void)none;
    enum { NEW_LISTENER = 1 << 3 };
    static const uint64_t allow_all = 0x7FFF000000000006;
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return syscall(SYS_seccomp, KERNEL_SECCOMP_SET_MODE_FILTER, NEW_LISTENER,
                   &(struct kernel_filter){1, &allow_all});
}

/* socket(AF_INET, SOCK_STREAM) through the i386 entry point. */
static long try_32_bit_socket(char **none)
{
    (void)none;
    errno = ENOSYS;
#if defined(__x86_64__)
    int status;
    pid_t child = fork();
    if (child == 0) {
        int result;
        __asm__ volatile("int $0x80" : "=a"(result) : "a"(359), "b"(2), "c"(1), "d"(0) : "memory");
        _exit(result < 0);
    }
    waitpid(child, &status, 0);
    return status == 0 ? 0 : -1;
#else
    return -1;
#endif
}
#endif

const struct action process_actions[] = {
    {"abi", 0, print_abi},
    {"signal", 1, try_signal},
#if defined(__linux__)
    {"limit", 1, try_limit},
    {"debug-child", 0, try_debugging_a_child},
    {"no-new-privileges", 0, check_no_new_privileges},
    {"call", 1, try_call},
    {"seccomp-listener", 0, try_seccomp_listener},
    {"32-bit-socket", 0, try_32_bit_socket},
#endif
    {0},
};
