/* Signals the descendants of this process, and nothing else. A child's id is safe to use until we
 * reap it. Any other process is held by a descriptor before its ancestry is checked. */
#include "stub/supervisor/supervisor.h"
#include "stub/system/beneath.h"
#include "stub/system/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

enum { DEEPEST_TREE = 1024, IDS_IN_RANGE = 1024, MOST_PROCESS_IDS = 1 << 22 };

/* The process ids among which children are being sought. */
struct id_range {
    unsigned first, times_tried;
};

int tree_open_proc(void)
{
    int proc = open("/proc", O_ROOT);
    is_there(proc, "/proc");
    return proc;
}

/* 0 if the entry of /proc is no process that could be ours. */
static pid_t process_named(const char *name)
{
    long process = strtol(name, NULL, 10);
    return process > 1 ? (pid_t)process : 0;
}

static pid_t parent_of(int proc, pid_t process)
{
    char path[32], text[256];
    format(path, sizeof path, "%u/stat", (unsigned)process);
    files_read(proc, path, text, sizeof text);
    /* "pid (name) S parent", where the name may hold anything. */
    const char *end = strrchr(text, ')');
    return end && strlen(end) > 4 ? (pid_t)strtol(end + 4, NULL, 10) : 0;
}

static void terminate_if_descendant(const char *name, unsigned type, void *context)
{
    (void)type;
    const int *proc = context;
    pid_t process = process_named(name);
    if (!process)
        return;
    int handle = (int)syscall(KERNEL_PIDFD_OPEN, process, 0);
    pid_t ancestor = handle < 0 ? 0 : parent_of(*proc, process);
    for (int depth = 0; ancestor > 1 && ancestor != getpid() && depth < DEEPEST_TREE; depth++)
        ancestor = parent_of(*proc, ancestor);
    if (ancestor == getpid()) {
        syscall(KERNEL_PIDFD_SEND_SIGNAL, handle, SIGTERM, NULL, 0);
        syscall(KERNEL_PIDFD_SEND_SIGNAL, handle, SIGCONT, NULL, 0);
    }
    close(handle);
}

void tree_ask_to_end(int proc)
{
    if (machine_proc_is_own(proc))
        files_list_at(proc, ".", NULL, terminate_if_descendant, &proc);
}

static bool kill_if_child(pid_t process)
{
    siginfo_t state;
    return process > 1 &&
           waitid(P_PID, (id_t)process, &state, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 &&
           kill(process, SIGKILL) == 0;
}

static void kill_listed_child(const char *name, unsigned type, void *context)
{
    (void)type;
    bool *has_found = context;
    *has_found |= kill_if_child(process_named(name));
}

static bool kill_children_in(const struct id_range *range)
{
    bool has_found = false;
    for (unsigned i = 0; i < IDS_IN_RANGE; i++)
        has_found |= kill_if_child((pid_t)((range->first + i) % MOST_PROCESS_IDS));
    return has_found;
}

/* For children that /proc does not show, as inside a sandbox that does not grant it. Ids are given
 * out in a circle, and going round it takes about a second. A child's children come after it, so
 * the range stays where one was found, and a whole tree takes one round. It does not stay for ever,
 * since a killed child lingers while a process further on traces it. */
static void kill_unlisted_children(struct id_range *range)
{
    for (unsigned passed = 0; passed < MOST_PROCESS_IDS; passed += IDS_IN_RANGE) {
        if (range->times_tried++ < IDS_IN_RANGE && kill_children_in(range))
            return;
        *range = (struct id_range){.first = range->first + IDS_IN_RANGE};
    }
}

/* Killing a child makes its children ours, so the sweep works down the tree. */
void tree_kill(int proc, const struct cgroup *cgroup)
{
    if (cgroup->directory >= 0)
        files_write(cgroup->directory, "cgroup.kill", "1");
    for (struct id_range range = {.first = (unsigned)getpid()};;) {
        pid_t reaped;
        size_t count = 0;
        bool has_found = false;
        files_list_at(proc, ".", NULL, kill_listed_child, &has_found);
        while ((reaped = waitpid(-1, NULL, WNOHANG | __WALL)) > 0)
            count++;
        if (reaped < 0 && errno == ECHILD)
            return;
        if (count)
            continue;
        if (!has_found)
            kill_unlisted_children(&range);
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
}
