/* bulle-proxy: the only way out of a list of hosts. It stays on the host's network, and listens on
 * the sandbox's as a name server, as an HTTP proxy, and in place of each listed host. It reads
 * hostile input, so it is confined too. bulle-supervisor runs it; users do not. */
#include "stub/exec/launch.h"
#include "stub/proxy/closed_ports.h"
#include "stub/proxy/connection.h"
#include "stub/proxy/name_server.h"
#include "stub/proxy/own_user.h"
#include "stub/proxy/refusal.h"
#include "stub/proxy/stand_ins.h"
#include "stub/supervisor/delivery.h"
#include "stub/supervisor/relay.h"
#include "stub/supervisor/sockets.h"

#include <sys/epoll.h>
#include <unistd.h>

static int events = -1;

static void watch(int descriptor, enum message_kind kind, uint32_t wanted)
{
    struct epoll_event event = {wanted, {.u64 = (uint64_t)kind << 32 | (uint32_t)descriptor}};
    must(epoll_ctl(events, EPOLL_CTL_ADD, descriptor, &event), "watch a socket of the proxy's");
}

static void watch_host_listener(int listener)
{
    watch(listener, MESSAGE_HOST_LISTENER, EPOLLIN);
}

static void receive_sockets(int link)
{
    struct message message;
    for (int descriptor; message_receive(link, &message, &descriptor, 0);) {
        if (message.kind == MESSAGE_SETUP_DONE)
            return;
        if (message.kind == MESSAGE_HOSTS_FILE_NAME)
            stand_ins_add_from_hosts_file(&message);
        else if (descriptor < 0)
            die(STATUS_SETUP, "the proxy cannot hold a socket for each listed address and port; "
                              "raise the limit on open files");
        else if (message.kind == MESSAGE_TCP_TABLE)
            own_user_add_table(descriptor, hosts_is_ipv4(&message.address));
        else
            watch(descriptor, message.kind, EPOLLIN);
        if (message.kind == MESSAGE_TCP_PACKETS)
            closed_ports_start(descriptor);
    }
    _exit(0);
}

static void serve_proxy_client(int client, const void *blob)
{
    refusal_report_client();
    connection_serve(blob, client);
}

static void serve_direct_client(int client, const void *blob)
{
    char host[DNS_NAME_SIZE];
    struct ip_address address;
    int port = sockets_own_address(client, &address);
    if (port < 0)
        return;
    stand_ins_find_host(&address, (unsigned)port, host);
    connection_serve_direct(blob, client, host, (unsigned)port);
}

static void serve_dns_client(int client, const void *blob)
{
    delivery_hold(client, -1, false);
    name_server_serve_stream(blob, client);
}

static void accept_client(const struct blob *blob, int listener, enum message_kind kind)
{
    int client = relay_accept(listener);
    if (client < 0)
        return;
    if (!own_user_made_connection(client))
        close(client);
    else
        relay_start_thread(kind == MESSAGE_PROXY_LISTENER  ? serve_proxy_client
                           : kind == MESSAGE_HOST_LISTENER ? serve_direct_client
                                                           : serve_dns_client,
                           client, true, blob);
}

/* False if there was none in time. */
static bool take_event(int milliseconds, enum message_kind *kind, int *descriptor)
{
    struct epoll_event event;
    if (epoll_wait(events, &event, 1, milliseconds) < 1)
        return false;
    *kind = (enum message_kind)(event.data.u64 >> 32);
    *descriptor = (int)(uint32_t)event.data.u64;
    return true;
}

/* A client can have connected, sent and ended before we accept it. A daemon could go on connecting
 * for ever. */
static void accept_last_clients(const struct blob *blob)
{
    enum message_kind kind;
    int descriptor;
    for (int count = 0; count < RELAY_MOST_CONNECTIONS && take_event(0, &kind, &descriptor);
         count++)
        if (kind == MESSAGE_PROXY_LISTENER || kind == MESSAGE_HOST_LISTENER)
            accept_client(blob, descriptor, kind);
        else if (kind == MESSAGE_TCP_PACKETS)
            closed_ports_check(descriptor);
        else
            epoll_ctl(events, EPOLL_CTL_DEL, descriptor, NULL);
}

/* The link is watched only for its end. A reply on it is read by the thread that asked. */
static _Noreturn void serve(const struct blob *blob, int link)
{
    watch(link, MESSAGE_REPLY, EPOLLRDHUP);
    for (;;) {
        enum message_kind kind;
        int descriptor;
        if (!take_event(-1, &kind, &descriptor))
            continue;
        if (kind == MESSAGE_REPLY)
            break;
        if (kind == MESSAGE_DNS_SOCKET)
            name_server_answer_datagram(blob, descriptor);
        else if (kind == MESSAGE_TCP_PACKETS)
            closed_ports_check(descriptor);
        else
            accept_client(blob, descriptor, kind);
    }
    accept_last_clients(blob);
    delivery_finish(link);
}

int main(int count, char **arguments, char **environment)
{
    static struct launch launch;
    launch.parent_environment = environment;
    launch_parse_arguments(&launch, arguments + (count > 0));
    if (launch.kept_count != 1)
        die(STATUS_USAGE, "bulle-proxy is started by bulle-supervisor; see bulle-network(7)");
    int link = launch.kept[0];
    launch_load(&launch);
    launch_check_kernel(&launch);
    relay_raise_descriptor_limit();
    refusal_start(link);
    connection_start(&launch, link);
    events = (int)must(epoll_create1(EPOLL_CLOEXEC), "watch the proxy's sockets");
    stand_ins_start(&launch.blob, link, watch_host_listener);
    receive_sockets(link);
    serve(&launch.blob, link);
}
