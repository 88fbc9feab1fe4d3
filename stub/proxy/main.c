/* bulle-proxy: the only way out of a private network. It is an HTTP and CONNECT proxy that stays on
 * the host's network and listens on the sandbox's. It reads hostile input, so it is confined too.
 * bulle-supervisor runs it; users do not. */
#include "stub/exec/landlock.h"
#include "stub/proxy/connection.h"
#include "stub/supervisor/proxy.h"
#include "stub/system/beneath.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A name lookup blocks, hence threads. Only the pages of a stack that are touched cost memory. */
enum { STACK_SIZE = 256 * 1024 };

static const struct blob *policy;
static atomic_int connections;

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
    launch->drops_all_capabilities = true;
    launch_confine(launch);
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
    if (++connections > PROXY_MOST_CONNECTIONS ||
        pthread_create(&thread, attributes, serve_on_thread, (void *)(intptr_t)client) != 0) {
        connections--;
        close(client);
    }
}

static _Noreturn void serve(struct launch *launch, int link)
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

int main(int count, char **arguments, char **environment)
{
    static struct launch launch;
    launch.parent_environment = environment;
    launch_parse_arguments(&launch, arguments + (count > 0));
    if (launch.kept_count != 1)
        die(STATUS_USAGE, "bulle-proxy is started by bulle-supervisor; see bulle-network(7)");
    launch_load(&launch);
    launch_check_kernel(&launch);
    serve(&launch, launch.kept[0]);
}
