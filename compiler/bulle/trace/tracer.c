/* A seccomp filter stops only the calls that we watch, so the rest run at full speed. */
#include "compiler/bulle/trace/watched.h"
#include "stub/system/status.h"

bool tracer_is_own_program(const char *name)
{
    return text_is_among(name, TEXTS("bulle-exec", "bulle-supervisor", "bulle-proxy"));
}

#if defined(__linux__)

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SETTLE_STEPS = 25, STEP_MICROSECONDS = 2000 };

struct tracer {
    struct host *host;
    failure_handler *handle;
    void *context;
    bool has_private_view; /* then a file that is left out is missing, not refused */
    pid_t command;
    bool started;
    int stop, steps_left; /* the signal that stopped the command, and how long until we follow */
    LIST(struct watched_call) in_flight; /* at most one for each thread */
};

static long trace(enum __ptrace_request request, pid_t process, uintptr_t address, uintptr_t data)
{
    return ptrace(request, process, address, data);
}

static bool take_in_flight(struct tracer *tracer, pid_t process, struct watched_call *call)
{
    LIST_EACH (slot, &tracer->in_flight) {
        if (slot->process == process) {
            *call = *slot;
            *slot = tracer->in_flight.items[--tracer->in_flight.count];
            return true;
        }
    }
    return false;
}

static void report_call(const struct tracer *tracer, const struct watched_call *call, int error)
{
    struct arena arena = {.exhausted = tracer->host->arena->exhausted};
    struct failure failure;
    if (error != EACCES && error != EPERM && error != EXDEV && error != EROFS && error != EBUSY &&
        error != ENETUNREACH && !(error == ENOENT && tracer->has_private_view))
        return;
    if (watched_read(&arena, call, error, &failure))
        tracer->handle(tracer->context, &failure);
    arena_release(&arena);
}

/* Returns how to resume: to the call's end, or to the next one that we watch. */
static enum __ptrace_request on_call(struct tracer *tracer, pid_t process)
{
    struct __ptrace_syscall_info info = {0};
    struct watched_call call;
    bool was_in_flight = take_in_flight(tracer, process, &call);
    trace(PTRACE_GET_SYSCALL_INFO, process, sizeof info, (uintptr_t)&info);
    if (info.op == PTRACE_SYSCALL_INFO_EXIT && info.exit.is_error && was_in_flight)
        report_call(tracer, &call, (int)-info.exit.rval);
    if (info.op != PTRACE_SYSCALL_INFO_SECCOMP)
        return PTRACE_CONT;
    call = (struct watched_call){.process = process, .number = info.seccomp.nr};
    memcpy(call.arguments, info.seccomp.args, sizeof call.arguments);
    LIST_PUSH(tracer->host->arena, &tracer->in_flight, call);
    return PTRACE_SYSCALL;
}

/* Turns our own trap into the failure that the policy would have given. */
static bool answer_trap(struct tracer *tracer, pid_t process)
{
    siginfo_t signal = {0};
    struct user_regs_struct registers;
    struct iovec vector = {&registers, sizeof registers};
    trace(PTRACE_GETSIGINFO, process, 0, (uintptr_t)&signal);
    if (signal.si_code <= 0 || (signal.si_errno & WATCHED_TRAP_MASK) != WATCHED_TRAP ||
        trace(PTRACE_GETREGSET, process, NT_PRSTATUS, (uintptr_t)&vector) < 0)
        return false;
    int error = signal.si_errno & ~WATCHED_TRAP_MASK;
#if defined(__x86_64__)
    unsigned long long first = registers.rdi, *result = &registers.rax;
#else
    unsigned long long first = registers.regs[0], *result = &registers.regs[0];
#endif
    *result = (unsigned long long)-error;
    trace(PTRACE_SETREGSET, process, NT_PRSTATUS, (uintptr_t)&vector);
    report_call(tracer, &(struct watched_call){process, (uint64_t)signal.si_syscall, {first}},
                error);
    return true;
}

static void on_stop(struct tracer *tracer, pid_t process, int status)
{
    int number = WSTOPSIG(status), event = status >> 16;
    unsigned long former = 0;
    struct watched_call ignored;
    if (process == tracer->command) {
        tracer->stop = event == PTRACE_EVENT_STOP && number != SIGTRAP ? number : 0;
        tracer->steps_left = SETTLE_STEPS;
    }
    if (event == PTRACE_EVENT_SECCOMP || number == (SIGTRAP | 0x80)) {
        trace(on_call(tracer, process), process, 0, 0);
    } else if (event == PTRACE_EVENT_STOP && number != SIGTRAP) {
        trace(PTRACE_LISTEN, process, 0, 0);
    } else {
        if (event == PTRACE_EVENT_EXEC &&
            trace(PTRACE_GETEVENTMSG, process, 0, (uintptr_t)&former) == 0)
            take_in_flight(tracer, (pid_t)former, &ignored);
        if (event == PTRACE_EVENT_EXEC && !tracer->started)
            tracer->started = !tracer_is_own_program(watched_program(tracer->host->arena, process));
        bool delivers = !event && !(number == SIGSYS && answer_trap(tracer, process));
        trace(PTRACE_CONT, process, 0, delivers ? (uintptr_t)number : 0);
    }
}

/* The shell sees only us, so when the command stops, so do we. Never by SIGSTOP: the others are
 * discarded where there is no shell to continue us. */
static void stop_too(struct tracer *tracer)
{
    int number = tracer->stop == SIGSTOP ? SIGTSTP : tracer->stop;
    sigset_t continued, mask;
    sigemptyset(&continued);
    sigaddset(&continued, SIGCONT);
    sigprocmask(SIG_BLOCK, &continued, &mask);
    signal(number, SIG_DFL);
    raise(number);
    signal(number, SIG_IGN);
    if (sigtimedwait(&continued, NULL, &(struct timespec){0}) == SIGCONT)
        kill(tracer->command, SIGCONT);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    tracer->stop = 0;
}

/* No signal is handled while we are stopped, so the command's children first get a moment to handle
 * theirs: an editor has the terminal to put back. */
static pid_t next_event(struct tracer *tracer, int *status)
{
    pid_t process;
    while (!(process = waitpid(-1, status, __WALL | (tracer->stop ? WNOHANG : 0)))) {
        if (tracer->steps_left-- > 0)
            usleep(STEP_MICROSECONDS);
        else
            stop_too(tracer);
    }
    return process;
}

static int follow(struct tracer *tracer)
{
    for (;;) {
        int status;
        struct watched_call ignored;
        pid_t process = next_event(tracer, &status);
        if (process < 0 && errno != EINTR)
            return STATUS_SETUP;
        if (process > 0 && WIFSTOPPED(status))
            on_stop(tracer, process, status);
        else if (process == tracer->command)
            return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        else
            take_in_flight(tracer, process, &ignored);
    }
}

static int refuse(struct host *host, int error)
{
    const char *scope = host_read_start(host, "/proc/sys/kernel/yama/ptrace_scope", 1);
    report_failure(host->report, STATUS_NO_BACK_END, NOWHERE, "tracing is not permitted here: %s",
                   strerror(error));
    if (*scope >= '2')
        report_hint(host->report, "Yama forbids it; set the sysctl kernel.yama.ptrace_scope to 1");
    else
        report_hint(host->report, "a debugger or another trace is attached already, or a "
                                  "container's seccomp profile forbids ptrace");
    return -1;
}

/* In the child, which waits on a pipe until it is being traced. */
static bool await_tracer(struct host *host, const struct spawn *spawn)
{
    const int *ends = spawn->context;
    char go;
    close(ends[1]);
    if (read(ends[0], &go, 1) != 1)
        return false;
    close(ends[0]);
    return watched_install_filter(host->arena, spawn->blob) ||
           report_failure(host->report, STATUS_SETUP, NOWHERE,
                          "cannot install the tracing filter: %s", strerror(errno));
}

struct traced_run tracer_run(struct host *host, const struct spawn *spawn, failure_handler *handle,
                             void *context)
{
    /* Without us a watched call fails, so whatever outlives the command must end with us. */
    const uintptr_t wanted = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK |
                             PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                             PTRACE_O_EXITKILL;
    int ends[2];
    if (pipe(ends) < 0) {
        report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot start the command: %s",
                       strerror(errno));
        return (struct traced_run){.status = -1};
    }
    struct spawn traced = *spawn;
    traced.relays_signals = true;
    traced.prepare = await_tracer;
    traced.context = ends;
    struct tracer tracer = {host, handle, context, spawn->blob->counts[BLOB_PRIVATE] > 0,
                            .command = spawn_start(host, &traced)};
    if (tracer.command < 0)
        return (struct traced_run){.status = -1};
    close(ends[0]);
    int error = trace(PTRACE_SEIZE, tracer.command, 0, wanted) < 0 || write(ends[1], "", 1) != 1
                    ? errno
                    : 0;
    close(ends[1]);
    /* The command must get to handle these first, which needs us running. */
    signal(SIGTSTP, SIG_IGN);
    signal(SIGTTIN, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    int status = follow(&tracer);
    signals_stop_relaying();
    return (struct traced_run){error ? refuse(host, error) : status, tracer.started};
}

#else

struct traced_run tracer_run(struct host *host, const struct spawn *spawn, failure_handler *handle,
                             void *context)
{
    (void)spawn, (void)handle, (void)context;
    report_failure(host->report, STATUS_NO_BACK_END, NOWHERE,
                   "bulle trace needs Linux; on macOS, Console shows Seatbelt's denials");
    return (struct traced_run){.status = -1};
}

#endif
