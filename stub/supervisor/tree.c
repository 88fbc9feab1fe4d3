/* Signals the descendants of this process, and nothing else. A child's id is safe to use until we
 * reap it. Any other process is held by a descriptor before its ancestry is checked. */
#include "stub/supervisor/supervisor.h"
#include "stub/system/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

enum { DEEPEST_TREE = 1024 };

static void visit_if_process(const char *name, void *context)
{
    void (**visit)(pid_t process) = context;
    long process = strtol(name, NULL, 10);
    if (process > 1)
        (*visit)((pid_t)process);
}

static void for_each_process(void (*visit)(pid_t process))
{
    files_list("/proc", visit_if_process, &visit);
}

static pid_t parent_of(pid_t process)
{
    char path[32], text[256];
    format(path, sizeof path, "/proc/%u/stat", (unsigned)process);
    files_read(AT_FDCWD, path, text, sizeof text);
    /* "pid (name) S parent", where the name may hold anything. */
    const char *end = strrchr(text, ')');
    return end && strlen(end) > 4 ? (pid_t)strtol(end + 4, NULL, 10) : 0;
}

static void terminate_if_descendant(pid_t process)
{
    int handle = (int)syscall(KERNEL_PIDFD_OPEN, process, 0);
    pid_t ancestor = handle < 0 ? 0 : parent_of(process);
    for (int depth = 0; ancestor > 1 && ancestor != getpid() && depth < DEEPEST_TREE; depth++)
        ancestor = parent_of(ancestor);
    if (ancestor == getpid()) {
        syscall(KERNEL_PIDFD_SEND_SIGNAL, handle, SIGTERM, NULL, 0);
        syscall(KERNEL_PIDFD_SEND_SIGNAL, handle, SIGCONT, NULL, 0);
    }
    close(handle);
}

void tree_ask_to_end(void)
{
    for_each_process(terminate_if_descendant);
}

static void kill_if_child(pid_t process)
{
    siginfo_t state;
    if (waitid(P_PID, (id_t)process, &state, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0)
        kill(process, SIGKILL);
}

/* Killing a child makes its children ours, so the sweep works down the tree. */
void tree_kill(const struct cgroup *cgroup)
{
    if (cgroup->directory >= 0)
        files_write(cgroup->directory, "cgroup.kill", "1");
    for (;;) {
        pid_t reaped;
        size_t count = 0;
        for_each_process(kill_if_child);
        while ((reaped = waitpid(-1, NULL, WNOHANG | __WALL)) > 0)
            count++;
        if (reaped < 0 && errno == ECHILD)
            return;
        if (!count)
            nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
}
