/* An ADDRESS is a loopback port, a socket's path, or @name for an abstract socket. */
#include "tests/tools/probe.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROTOCOL_MPTCP = 262 };

#if defined(__APPLE__)
#define MSG_FASTOPEN 0
#endif

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_in internet;
        struct sockaddr_un local;
    };
    socklen_t size;
};

static struct address parse_address(const char *text)
{
    struct address address = {.size = sizeof address.internet};
    if (*text >= '0' && *text <= '9') {
        address.internet = (struct sockaddr_in){.sin_family = AF_INET,
                                                .sin_port = htons((uint16_t)strtol(text, NULL, 10)),
                                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
        return address;
    }
    address.local.sun_family = AF_UNIX;
    snprintf(address.local.sun_path, sizeof address.local.sun_path, "%s", text);
    address.size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(text));
    if (*text == '@')
        address.local.sun_path[0] = '\0';
    return address;
}

/* KIND is stream, datagram, mptcp, fast-open, pair or raw-pair. */
static int open_socket(const char *kind, const struct address *address)
{
    int pair[2];
    if (strstr(kind, "pair"))
        return socketpair(AF_UNIX, *kind == 'r' ? SOCK_RAW : SOCK_DGRAM, 0, pair) < 0 ? -1
                                                                                      : pair[0];
    return socket(address->any.sa_family, *kind == 'd' ? SOCK_DGRAM : SOCK_STREAM,
                  *kind == 'm' ? PROTOCOL_MPTCP : 0);
}

static long try_send(char **arguments)
{
    const char *kind = arguments[0];
    struct address address = parse_address(arguments[1]);
    int sender = open_socket(kind, &address);
    if (sender < 0)
        return -1;
    if (*kind == 's' || *kind == 'm')
        return connect(sender, &address.any, address.size);
    return sendto(sender, "x", 1, *kind == 'f' ? MSG_FASTOPEN : 0, &address.any, address.size);
}

static int open_server(const char *kind, struct address *address)
{
    int server = open_socket(kind, address);
    socklen_t room = sizeof address->local;
    bool ready = server >= 0 && bind(server, &address->any, address->size) == 0 &&
                 (*kind == 'd' || listen(server, 8) == 0) &&
                 getsockname(server, &address->any, &room) == 0;
    return ready ? server : -1;
}

static long try_bind(char **arguments)
{
    struct address address = parse_address(arguments[1]);
    return open_server(arguments[0], &address);
}

/* serve KIND ADDRESS COMMAND...: succeeds if something arrives while the command runs. The word
 * PORT in the command stands for the port that was bound. */
static long serve(char **arguments)
{
    char port[8];
    struct address address = parse_address(arguments[1]);
    struct pollfd server = {.fd = open_server(arguments[0], &address), .events = POLLIN};
    if (server.fd < 0 || !arguments[2])
        _exit(64);
    snprintf(port, sizeof port, "%u", ntohs(address.internet.sin_port));
    for (char **word = arguments + 2; *word; word++)
        *word = strcmp(*word, "PORT") == 0 ? port : *word;
    pid_t child = fork();
    if (child == 0) {
        close(server.fd);
        execvp(arguments[2], arguments + 2);
        _exit(64);
    }
    int status;
    waitpid(child, &status, 0);
    if (address.any.sa_family == AF_UNIX && *arguments[1] != '@')
        unlink(arguments[1]);
    if (WEXITSTATUS(status) > 1)
        _exit(WEXITSTATUS(status));
    errno = ENOMSG;
    return poll(&server, 1, status ? 20 : 2000) == 1 ? 0 : -1;
}

static long try_stream_pair(char **none)
{
    int pair[2];
    char byte;
    (void)none;
    return socketpair(AF_UNIX, SOCK_STREAM, 0, pair) < 0 || send(pair[0], "x", 1, 0) < 0
               ? -1
               : recv(pair[1], &byte, 1, 0);
}

/* Listening without binding takes whatever port the kernel picks. */
static long try_listen(char **none)
{
    (void)none;
    int server = socket(AF_INET, SOCK_STREAM, 0);
    return server < 0 ? -1 : listen(server, 1);
}

static long try_netlink(char **protocol)
{
    enum { NETLINK_FAMILY = 16 };
    return socket(NETLINK_FAMILY, SOCK_RAW, (int)strtol(*protocol, NULL, 10));
}

const struct action socket_actions[] = {
    {"send", 2, try_send},
    {"bind", 2, try_bind},
    {"serve", 3, serve},
    {"stream-pair", 0, try_stream_pair},
    {"listen", 0, try_listen},
    {"netlink", 1, try_netlink},
    {0},
};
