#include "stub/supervisor/network.h"
#include "stub/supervisor/status.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

bool helper_fork(const struct launch *launch, struct helper *helper)
{
    int ends[2];
    must(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), "start a network helper");
    helper->process = (pid_t)must(fork(), "start a network helper");
    bool is_child = helper->process == 0;
    helper->link = ends[is_child];
    close(ends[!is_child]);
    if (is_child) {
        launch_release_descriptors(launch);
        status_close();
    }
    return is_child;
}

void helper_give(const struct helper *helper, struct message message, int descriptor)
{
    if (!message_send(helper->link, &message, descriptor))
        die(STATUS_SETUP, "the proxy did not start");
    if (descriptor >= 0)
        close(descriptor);
}

void helper_stop(struct helper *helper)
{
    if (helper->process > 0 && kill(helper->process, SIGKILL) == 0)
        waitpid(helper->process, NULL, 0);
    helper->process = 0;
}
