/* macOS has no launcher. Each command gets a parent of its own, which kills its process group when
 * the channel is written to or closes, or when time is up. */
#include "compiler/bulle/gate/runner.h"

#if !defined(__linux__)

#include "compiler/host/write.h"
#include "stub/system/status.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STEP_MILLISECONDS = 10, HIGHEST_DESCRIPTOR = 4096 };

static _Noreturn void watch_command(struct host *host, const struct spawn *spawn, uint64_t timeout,
                                    int channel)
{
    struct event event = {EVENT_EXITED, .status = STATUS_SETUP << 8};
    setsid();
    pid_t command = spawn_start(host, spawn);
    for (int other = 0; other < HIGHEST_DESCRIPTOR; other++)
        if (other != channel)
            close(other);
    for (uint64_t waited = 0; command > 0 && waitpid(command, &event.status, WNOHANG) == 0;
         waited += STEP_MILLISECONDS) {
        event.timed_out = timeout && waited >= timeout;
        if (poll(&(struct pollfd){channel, POLLIN, 0}, 1, STEP_MILLISECONDS) > 0 || event.timed_out)
            killpg(command, SIGKILL);
    }
    _exit(!write_all(channel, &event, sizeof event));
}

int runner_spawn(struct host *host, struct runner *runner, const struct spawn *spawn,
                 uint64_t timeout, bool can_be_killed, struct event *refusal)
{
    int ends[2];
    (void)runner, (void)can_be_killed;
    *refusal = (struct event){EVENT_REFUSED, STATUS_SETUP, .message = "cannot start the command"};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
        return -1;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    pid_t child = fork();
    if (child == 0)
        watch_command(host, spawn, timeout, ends[1]);
    close(ends[1]);
    if (child < 0)
        close(ends[0]);
    return child < 0 ? -1 : ends[0];
}

void runner_next_event(int channel, struct event *event)
{
    if (recv(channel, event, sizeof *event, MSG_WAITALL) != sizeof *event)
        *event = (struct event){EVENT_EXITED, SIGKILL, .message = "the command's parent was ended"};
    while (waitpid(-1, NULL, WNOHANG) > 0)
        ;
}

void runner_kill(int channel)
{
    shutdown(channel, SHUT_WR);
}

void runner_close(struct runner *runner)
{
    (void)runner;
}

#endif
