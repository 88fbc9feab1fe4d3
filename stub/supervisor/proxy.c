#include "stub/supervisor/proxy.h"

#include "stub/blob/blob_file.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void become_proxy(const struct launch *launch, const char *program, int link)
{
    long blob = must(blob_file_seal(&launch->blob), "hold the policy in memory");
    const char *arguments[] = {program, make_path("--fd=%u", (unsigned)blob),
                               make_path("--keep-fd=%u", (unsigned)link), NULL};
    must(fcntl(link, F_SETFD, 0), "start the proxy");
    launch_release_descriptors(launch);
    execve(program, (char **)arguments, launch->parent_environment);
    launch_report_missing(program);
}

void proxy_start(struct launch *launch, struct proxy *proxy)
{
    int ends[2];
    const char *program = launch_sibling("bulle-proxy");
    if (access(program, X_OK) < 0)
        launch_report_missing(program);
    must(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), "start the proxy");
    proxy->process = (pid_t)must(fork(), "start the proxy");
    proxy->link = ends[proxy->process == 0];
    close(ends[proxy->process != 0]);
    if (proxy->process == 0)
        become_proxy(launch, program, proxy->link);
}

void proxy_listen(const struct proxy *proxy)
{
    char ready;
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(BLOB_PROXY_PORT),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = (int)must(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
                             "make the proxy's socket");
    must(bind(listener, (struct sockaddr *)&address, sizeof address), "bind the proxy's socket");
    must(listen(listener, PROXY_MOST_CONNECTIONS), "listen on the proxy's socket");
    if (read(proxy->link, &ready, 1) != 1)
        die(STATUS_SETUP, "the proxy did not start");

    union descriptor_message control = {.header = {.cmsg_len = CMSG_LEN(sizeof listener),
                                                   .cmsg_level = SOL_SOCKET,
                                                   .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &listener, sizeof listener);
    struct msghdr message = {.msg_iov = &(struct iovec){&ready, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    must(sendmsg(proxy->link, &message, MSG_NOSIGNAL), "hand the proxy its socket");
    close(listener);
}

void proxy_stop(const struct proxy *proxy)
{
    if (proxy->process > 0 && kill(proxy->process, SIGKILL) == 0)
        waitpid(proxy->process, NULL, 0);
}
