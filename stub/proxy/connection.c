/* One client of the proxy, from its request to a connected server. Any failure ends only this. */
#include "stub/proxy/connection.h"
#include "stub/blob/hosts.h"
#include "stub/exec/landlock.h"
#include "stub/exec/runtime.h"
#include "stub/proxy/refusal.h"
#include "stub/proxy/request.h"
#include "stub/supervisor/relay.h"
#include "stub/system/beneath.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 30, MESSAGE_SIZE = 1024 };

static bool send_all(int peer, const char *bytes, size_t size)
{
    return send(peer, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static int answer(int client, const char *status, const char *message)
{
    char text[2 * MESSAGE_SIZE];
    if (client < 0)
        return -1;
    format(text, sizeof text,
           "HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %u\r\nConnection: "
           "close\r\n\r\nbulle: %s\n",
           status, (unsigned)(strlen(message) + strlen("bulle: \n")), message);
    send_all(client, text, strlen(text));
    /* Closing with unread input would reset the connection, and the answer could be lost. */
    shutdown(client, SHUT_WR);
    for (int rounds = 0; rounds < 64 && recv(client, text, sizeof text, 0) > 0; rounds++)
        ;
    return -1;
}

static void spell(char out[REQUEST_HOST_SIZE + 8], const char *host, unsigned port)
{
    format(out, REQUEST_HOST_SIZE + 8, strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, port);
}

/* Clients seldom show the body of a refused CONNECT, so the user is told as well. */
static int refuse(int client, const struct proxy_request *request, const char *address)
{
    char message[MESSAGE_SIZE], wanted[REQUEST_HOST_SIZE + 8], needed[REQUEST_HOST_SIZE + 8];
    spell(wanted, request->host, request->port);
    spell(needed, address ? address : request->host, request->port);
    format(message, sizeof message, "denied: connect %s%s: add --allow-host %s", wanted,
           address ? ", which is at a private address" : "", needed);
    refusal_report(request->host, request->port, address);
    return answer(client, "403 Forbidden", message);
}

static void tune(int peer)
{
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(peer, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(peer, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

static int connect_to(const struct addrinfo *candidate)
{
    int server = socket(candidate->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    tune(server);
    if (server < 0 || connect(server, candidate->ai_addr, candidate->ai_addrlen) == 0)
        return server;
    close(server);
    return -1;
}

static bool may_reach(const struct blob *blob, const struct addrinfo *candidate, unsigned port,
                      char text[INET6_ADDRSTRLEN])
{
    struct ip_address address;
    const void *raw =
        candidate->ai_family == AF_INET
            ? (const void *)&((const struct sockaddr_in *)candidate->ai_addr)->sin_addr
            : (const void *)&((const struct sockaddr_in6 *)candidate->ai_addr)->sin6_addr;
    return inet_ntop(candidate->ai_family, raw, text, INET6_ADDRSTRLEN) &&
           hosts_parse_address(text, &address) && hosts_may_reach(blob, &address, port);
}

/* A name that is not allowed is never looked up, since a lookup can carry data too. The address
 * that was checked is the one connected to. */
static int open_server(const struct blob *blob, int client, const struct proxy_request *request)
{
    char service[8], address[INET6_ADDRSTRLEN] = "", message[MESSAGE_SIZE];
    struct addrinfo *found;
    if (hosts_find(blob, request->host, request->port) < 0)
        return refuse(client, request, NULL);
    format(service, sizeof service, "%u", request->port);
    format(message, sizeof message, "cannot reach %s on port %u", request->host, request->port);
    if (getaddrinfo(request->host, service,
                    &(struct addrinfo){.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM},
                    &found) != 0)
        return answer(client, "502 Bad Gateway", message);
    int server = -1;
    bool tried = false;
    for (const struct addrinfo *candidate = found; candidate && server < 0;
         candidate = candidate->ai_next) {
        if (may_reach(blob, candidate, request->port, address)) {
            tried = true;
            server = connect_to(candidate);
        }
    }
    freeaddrinfo(found);
    return server >= 0 ? server
           : tried     ? answer(client, "502 Bad Gateway", message)
                       : refuse(client, request, address);
}

/* Reads no further than the head, so that what follows stays in the socket for the relay. */
static bool read_head(int client, char head[REQUEST_LARGEST + 1])
{
    for (size_t size = 0; size < REQUEST_LARGEST;) {
        ssize_t seen = recv(client, head + size, REQUEST_LARGEST - size, MSG_PEEK);
        if (seen <= 0)
            return false;
        size_t end = size;
        bool complete = false;
        while (!complete && end < size + (size_t)seen)
            complete = head[end++] == '\n' &&
                       (end < 2 || head[end - 2] != '\r' || (end >= 3 && head[end - 3] == '\n'));
        if (recv(client, head + size, end - size, MSG_WAITALL) != (ssize_t)(end - size))
            return false;
        head[size = end] = '\0';
        if (complete)
            return true;
    }
    return false;
}

/* Not inlined, so that its buffers are no part of the stack that a long relay keeps. */
__attribute__((noinline)) static int establish(const struct blob *blob, int client)
{
    static const char established[] = "HTTP/1.1 200 Connection established\r\n\r\n";
    char head[REQUEST_LARGEST + 1], forward[REQUEST_FORWARD_SIZE];
    struct proxy_request request;
    if (!read_head(client, head) || !request_read(head, &request, forward))
        return answer(client, "400 Bad Request",
                      "expected CONNECT or an http:// request, of at most 16 KiB");
    int server = open_server(blob, client, &request);
    if (server < 0 || (request.tunnel ? send_all(client, established, strlen(established))
                                      : send_all(server, forward, request.forward_size)))
        return server;
    close(server);
    return -1;
}

void connection_serve(const struct blob *blob, int client)
{
    tune(client);
    /* This leg is a private loopback. Pacing it, as BBR does, would halve the throughput. */
    setsockopt(client, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
    int server = establish(blob, client);
    if (server >= 0) {
        relay(client, server);
        close(server);
    }
}

void connection_serve_direct(const struct blob *blob, int client, const char *host, unsigned port)
{
    struct proxy_request request = {.port = port};
    format(request.host, sizeof request.host, "%s", host);
    tune(client);
    setsockopt(client, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
    int server = open_server(blob, -1, &request);
    if (server < 0) {
        relay_reset_on_close(client);
        return;
    }
    relay(client, server);
    close(server);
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

void connection_start(struct launch *launch, int link)
{
    (void)link;
    confine(launch);
}
