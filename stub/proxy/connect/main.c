/* bulle-connect: joins its standard input and output to a listed host, through the proxy. It is
 * ssh's ProxyCommand where there is no network namespace, and runs inside the sandbox. */
#include "stub/exec/runtime.h"
#include "stub/supervisor/sockets.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static bool write_all(int to, const char *bytes, size_t size)
{
    for (ssize_t written; size && (written = write(to, bytes, size)) > 0; size -= (size_t)written)
        bytes += written;
    return !size;
}

static bool copy(int from, int to)
{
    char bytes[1 << 15];
    ssize_t size;
    while ((size = read(from, bytes, sizeof bytes)) > 0 && write_all(to, bytes, (size_t)size))
        ;
    return size == 0;
}

static void *send_input(void *proxy)
{
    copy(STDIN_FILENO, *(int *)proxy);
    shutdown(*(int *)proxy, SHUT_WR);
    return NULL;
}

/* A byte at a time, since the server's own greeting follows. */
static void read_answer(int proxy, char *head, size_t room)
{
    for (size_t size = 0; size + 1 < room && !strstr(head, "\r\n\r\n"); size++)
        if (read(proxy, head + size, 1) != 1)
            return;
}

int main(int count, char **arguments)
{
    static const char prefix[] = "127.0.0.1:";
    char head[1024] = {0};
    pthread_t thread;
    if (count != 4 || strncmp(arguments[1], prefix, strlen(prefix)) != 0)
        die(STATUS_USAGE,
            "usage: bulle-connect 127.0.0.1:PROXY-PORT HOST PORT; see bulle-network(7)");
    const char *request = make_path(strchr(arguments[2], ':') ? "CONNECT [%s]:%s HTTP/1.1\r\n\r\n"
                                                              : "CONNECT %s:%s HTTP/1.1\r\n\r\n",
                                    arguments[2], arguments[3]);
    int proxy = (int)must(sockets_create(&SOCKETS_LOOPBACK, SOCK_STREAM), "reach the proxy");
    unsigned port = (unsigned)strtoul(arguments[1] + strlen(prefix), NULL, 10);
    must(sockets_connect(proxy, &SOCKETS_LOOPBACK, port), "reach the proxy");
    must(write_all(proxy, request, strlen(request)) ? 0 : -1, "write to the proxy");
    read_answer(proxy, head, sizeof head);
    head[strcspn(head, "\r")] = '\0';
    if (strncmp(head, "HTTP/1.1 200 ", strlen("HTTP/1.1 200 ")) != 0)
        die(STATUS_SETUP, "the proxy did not connect to %s on port %s: %s", arguments[2],
            arguments[3], head);
    must(pthread_create(&thread, NULL, send_input, &proxy) == 0 ? 0 : -1, "start a thread");
    must(copy(proxy, STDOUT_FILENO) ? 0 : -1, "read from the host");
    return 0;
}
