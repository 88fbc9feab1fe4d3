/* Runs a command under ptrace, and makes one system call of one of bulle's processes fail:
 *
 *     fail-call LOG PROCESS CALL NTH ERRNO COMMAND...
 *
 * A process is named by its place in the tree: 0.2 is the second child or thread of 0. strace
 * cannot single one out, and a parent's failure would then hide its child's. LOG gets a line
 * "PROCESS CALL" for each call, with "failed" after the chosen one, and "PROCESS runs NAME" when
 * bulle starts another program, and "signal N" when one is killed. Only programs whose name starts
 * with "bulle" are watched. */
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_PROCESSES = 1024, BROKEN = 99, SYSCALL_STOP = SIGTRAP | 0x80 };

struct process {
    pid_t id;      /* 0 once it has ended */
    char name[64]; /* "" until its parent's fork has been seen */
    int child_count;
    bool is_watched, is_failing, is_waiting;
};

static struct process processes[MOST_PROCESSES];
static FILE *log_file;
static struct {
    const char *process, *call;
    long calls_left, error;
} fault;

static struct process *find(pid_t id)
{
    static size_t count;
    for (size_t i = 0; i < count; i++)
        if (processes[i].id == id)
            return &processes[i];
    if (count == MOST_PROCESSES)
        errx(BROKEN, "too many processes");
    processes[count].id = id;
    return &processes[count++];
}

static void resume(const struct process *process, long signal)
{
    ptrace(process->is_watched ? PTRACE_SYSCALL : PTRACE_CONT, process->id, 0, signal);
}

/* At a call's entry this puts a harmless call in its place, and at its exit sets the error. */
static void change_call(pid_t id, bool is_entry)
{
    struct user_regs_struct registers;
    struct iovec all = {&registers, sizeof registers};
    ptrace(PTRACE_GETREGSET, id, NT_PRSTATUS, &all);
#if defined(__x86_64__)
    if (is_entry)
        registers.orig_rax = SYS_getpid;
    else
        registers.rax = (unsigned long long)-fault.error;
#else
    if (is_entry)
        ptrace(PTRACE_SETREGSET, id, NT_ARM_SYSTEM_CALL,
               &(struct iovec){&(int){SYS_getpid}, sizeof(int)});
    else
        registers.regs[0] = (unsigned long long)-fault.error;
#endif
    ptrace(PTRACE_SETREGSET, id, NT_PRSTATUS, &all);
}

static void enter_call(struct process *process, int number)
{
    char *known = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number), name[64];
    if (known)
        snprintf(name, sizeof name, "%s", known);
    else
        snprintf(name, sizeof name, "%d", number);
    free(known);
    process->is_failing = !strcmp(process->name, fault.process) && !strcmp(name, fault.call) &&
                          --fault.calls_left == 0;
    fprintf(log_file, "%s %s%s\n", process->name, name, process->is_failing ? " failed" : "");
    /* The kernel releases a descriptor even when close fails. */
    if (process->is_failing && number != SYS_close)
        change_call(process->id, true);
}

static void at_call(struct process *process)
{
    struct __ptrace_syscall_info call = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, process->id, sizeof call, &call);
    /* This one fails only for a descriptor that is closed. */
    if (call.op == PTRACE_SYSCALL_INFO_ENTRY && call.entry.nr == SYS_fcntl &&
        call.entry.args[1] == F_GETFD)
        process->is_failing = false;
    else if (call.op == PTRACE_SYSCALL_INFO_ENTRY)
        enter_call(process, (int)call.entry.nr);
    else if (process->is_failing)
        change_call(process->id, false);
}

static void at_exec(struct process *process)
{
    char link[32], program[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/exe", process->id);
    const char *name = readlink(link, program, sizeof program - 1) > 0 ? basename(program) : "";
    bool is_ours = !strncmp(name, "bulle", strlen("bulle"));
    if (process->is_watched && !is_ours)
        fprintf(log_file, "%s runs %s\n", process->name, name);
    process->is_watched = is_ours;
}

/* The child may have stopped already, and is then waiting for its name. */
static void at_fork(struct process *parent)
{
    unsigned long id = 0;
    if (ptrace(PTRACE_GETEVENTMSG, parent->id, 0, &id) < 0)
        return;
    struct process *child = find((pid_t)id);
    char name[sizeof child->name];
    snprintf(name, sizeof name, "%.50s.%d", parent->name, ++parent->child_count);
    memcpy(child->name, name, sizeof name);
    child->is_watched = parent->is_watched;
    if (child->is_waiting)
        resume(child, 0);
}

static void at_stop(struct process *process, int signal, int event)
{
    if (signal == SYSCALL_STOP)
        at_call(process);
    else if (event == PTRACE_EVENT_EXEC)
        at_exec(process);
    else if (event && event != PTRACE_EVENT_STOP)
        at_fork(process);
    process->is_waiting = !*process->name;
    if (!process->is_waiting)
        resume(process, event || signal == SYSCALL_STOP ? 0 : signal);
}

static pid_t start(char **command)
{
    int ready[2];
    pid_t id = pipe(ready) < 0 ? -1 : fork();
    if (id == 0) {
        close(ready[1]);
        if (read(ready[0], &(char){0}, 1) == 0 && close(ready[0]) == 0)
            execvp(*command, command);
        err(BROKEN, "%s", *command);
    }
    if (id < 0 || ptrace(PTRACE_SEIZE, id, 0,
                         PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK |
                             PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL) < 0)
        err(BROKEN, "cannot trace %s", *command);
    close(ready[1]);
    find(id)->name[0] = '0';
    return id;
}

/* So that a session which was left does not meet the next run. */
static void end_the_rest(void)
{
    int status;
    for (size_t i = 0; i < MOST_PROCESSES; i++)
        if (processes[i].id > 0)
            kill(processes[i].id, SIGKILL);
    for (pid_t id; (id = waitpid(-1, &status, __WALL)) > 0;)
        if (WIFSTOPPED(status))
            kill(id, SIGKILL);
}

int main(int count, char **words)
{
    if (count < 7 || !(log_file = fopen(words[1], "we")))
        errx(BROKEN, "usage: fail-call LOG PROCESS CALL NTH ERRNO COMMAND...");
    fault.process = words[2];
    fault.call = words[3];
    fault.calls_left = strtol(words[4], NULL, 10);
    fault.error = strtol(words[5], NULL, 10);
    pid_t first = start(words + 6);
    int status = 0;
    for (pid_t id; (id = waitpid(-1, &status, __WALL)) > 0;) {
        if (WIFSTOPPED(status)) {
            at_stop(find(id), WSTOPSIG(status), status >> 16);
            continue;
        }
        find(id)->id = 0;
        if (WIFSIGNALED(status))
            fprintf(log_file, "signal %d\n", WTERMSIG(status));
        if (id == first)
            break;
    }
    end_the_rest();
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
