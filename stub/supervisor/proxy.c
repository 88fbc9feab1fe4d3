#include "stub/supervisor/proxy.h"

#include "stub/beneath.h"
#include "stub/landlock.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A name lookup blocks, hence threads. Only the pages of a stack that are touched cost memory. */
enum { MOST_CONNECTIONS = 2048, STACK_SIZE = 256 * 1024 };

static const struct blob *policy;
static atomic_int connections;

union descriptor_message {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

static int receive_listener(int link)
{
    char byte;
    int listener;
    union descriptor_message control = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (recvmsg(link, &message, 0) != 1 || control.header.cmsg_type != SCM_RIGHTS)
        _exit(0);
    memcpy(&listener, CMSG_DATA(&control.header), sizeof listener);
    return listener;
}

static void grant_reading(struct launch *launch, const char *path)
{
    int directory = open(path, O_NAME_ONLY);
    if (directory >= 0) {
        landlock_grant(launch, directory, BLOB_READ);
        close(directory);
    }
}

/* Directories, because resolv.conf is replaced whenever the machine changes networks. */
static void confine(struct launch *launch)
{
    static const char *const lookups[] = {"/etc/resolv.conf", "/etc/hosts"};
    landlock_start(launch);
    grant_reading(launch, "/etc");
    for (size_t i = 0; i < sizeof lookups / sizeof *lookups; i++) {
        char real[BLOB_PATH_SIZE] = {0};
        int file = open(lookups[i], O_NAME_ONLY);
        if (file >= 0 &&
            readlink(make_path("/proc/self/fd/%u", (unsigned)file), real, sizeof real - 1) > 0) {
            *strrchr(real, '/') = '\0';
            grant_reading(launch, *real ? real : lookups[i]);
        }
    }
    launch->in_user_namespace = true;
    launch_restrict(launch);
}

static void *serve_on_thread(void *argument)
{
    int client = (int)(intptr_t)argument;
    connection_serve(policy, client);
    close(client);
    connections--;
    return NULL;
}

static void accept_one(int listener, const pthread_attr_t *attributes)
{
    pthread_t thread;
    int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    /* Out of descriptors, most likely. Others will finish. */
    if (client < 0) {
        poll(NULL, 0, 10);
        return;
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a thread's argument is a pointer. */
    if (++connections > MOST_CONNECTIONS ||
        pthread_create(&thread, attributes, serve_on_thread, (void *)(intptr_t)client) != 0) {
        connections--;
        close(client);
    }
}

static _Noreturn void run(struct launch *launch, int link)
{
    struct rlimit files;
    pthread_attr_t attributes;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    policy = &launch->blob;
    confine(launch);
    must(write(link, "", 1), "start the proxy");
    struct pollfd events[] = {{link, POLLIN, 0}, {receive_listener(link), POLLIN, 0}};
    while (poll(events, 2, -1) < 0 || !events[0].revents)
        if (events[1].revents)
            accept_one(events[1].fd, &attributes);
    _exit(0);
}

void proxy_start(struct launch *launch, struct proxy *proxy)
{
    int ends[2];
    must(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), "start the proxy");
    proxy->process = (pid_t)must(fork(), "start the proxy");
    proxy->link = ends[proxy->process == 0];
    close(ends[proxy->process != 0]);
    if (proxy->process != 0)
        return;
    launch_release_descriptors(launch);
    run(launch, proxy->link);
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
    must(listen(listener, MOST_CONNECTIONS), "listen on the proxy's socket");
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
