/* Shows ports of the private loopback on the host's. The publisher accepts there, has the keeper
 * make it a socket inside, and moves the bytes without reading them. */
#include "stub/exec/landlock.h"
#include "stub/supervisor/delivery.h"
#include "stub/supervisor/network.h"
#include "stub/supervisor/relay.h"
#include "stub/supervisor/sockets.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { RETRY_MILLISECONDS = 5, PATIENCE_MILLISECONDS = 500 };

static void close_inside(int server)
{
    delivery_set_source(-1);
    close(server);
}

static int connect_inside(int link, struct ip_address address, unsigned port)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    int server =
        message_ask_for_socket(link, (struct message){MESSAGE_WANT_SOCKET, .address = address});
    pthread_mutex_unlock(&lock);
    delivery_set_source(server);
    if (server < 0 || sockets_connect(server, &address, port) == 0)
        return server;
    close_inside(server);
    return -1;
}

/* A server that binds "localhost" may have taken either address. */
static void serve_client(int client, const void *context)
{
    const struct helper *publisher = context;
    struct ip_address own;
    unsigned port = (unsigned)sockets_own_address(client, &own);
    int server = connect_inside(publisher->link, SOCKETS_LOOPBACK, port);
    server = server < 0 ? connect_inside(publisher->link, SOCKETS_IPV6_LOOPBACK, port) : server;
    if (server < 0) {
        relay_reset_on_close(client);
        return;
    }
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    relay(client, server);
    close_inside(server);
}

static _Noreturn void serve(struct launch *launch, const struct helper *publisher,
                            struct pollfd *events, size_t count)
{
    relay_raise_descriptor_limit();
    landlock_start(launch);
    launch->drops_all_capabilities = true;
    launch_confine(launch);
    events[count] = (struct pollfd){publisher->link, POLLRDHUP, 0};
    while (poll(events, count + 1, -1) < 0 || !events[count].revents) {
        for (size_t i = 0; i < count; i++) {
            int client = events[i].revents ? relay_accept(events[i].fd) : -1;
            if (client >= 0)
                relay_start_thread(serve_client, client, false, publisher);
        }
    }
    while (count)
        close(events[--count].fd);
    delivery_finish(publisher->link);
}

/* The publisher of a run that has just been ended or refused may hold the port a moment longer. */
static int listen_when_free(unsigned port)
{
    for (int waited = 0;; waited += RETRY_MILLISECONDS) {
        int listener = sockets_listen(&SOCKETS_LOOPBACK, port, SOCK_STREAM);
        if (listener >= 0 || errno != EADDRINUSE || waited >= PATIENCE_MILLISECONDS)
            return listener;
        poll(NULL, 0, RETRY_MILLISECONDS);
    }
}

void publisher_start(struct launch *launch, struct helper *publisher)
{
    size_t count = 0;
    struct pollfd *events = reserve((launch->blob.counts[BLOB_PORTS] + 1) * sizeof *events);
    BLOB_EACH (port, &launch->blob, BLOB_PORTS) {
        int listener = listen_when_free((unsigned)port.value);
        if (listener < 0)
            die(STATUS_SETUP, "--bind-port %u: cannot publish it on the host's 127.0.0.1: %s",
                (unsigned)port.value, strerror(errno));
        events[count++] = (struct pollfd){listener, POLLIN, 0};
    }
    if (helper_fork(launch, publisher))
        serve(launch, publisher, events, count);
    while (count)
        close(events[--count].fd);
}
