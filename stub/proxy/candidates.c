#include "stub/proxy/candidates.h"

#include "stub/proxy/blocking.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { HEAD_START_MILLISECONDS = 250, PATIENCE_MILLISECONDS = 30000 };

/* The other family's first address is tried second. */
void candidates_add(struct candidates *candidates, const struct addrinfo *address)
{
    const struct addrinfo **items = candidates->items;
    if (candidates->count == MOST_CANDIDATES)
        return;
    size_t last = candidates->count++;
    items[last] = address;
    if (last > 1 && items[1]->ai_family == items[0]->ai_family &&
        address->ai_family != items[0]->ai_family) {
        items[last] = items[1];
        items[1] = address;
    }
}

static int start_attempt(const struct addrinfo *address)
{
    int server = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (server < 0 || connect(server, address->ai_addr, address->ai_addrlen) == 0 ||
        errno == EINPROGRESS)
        return server;
    close(server);
    return -1;
}

/* Takes out an attempt that has ended, and returns its socket if it connected. A server may have
 * accepted, answered and reset already; what it sent is still to be read. */
static int end_attempt(struct pollfd *attempt)
{
    int server = attempt->fd;
    attempt->fd = -1;
    if (!(attempt->revents & POLLERR) || recv(server, &(char){0}, 1, MSG_PEEK) > 0)
        return server;
    close(server);
    return -1;
}

static bool is_any_open(const struct pollfd *attempts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (attempts[i].fd >= 0)
            return true;
    return false;
}

int candidates_connect(const struct candidates *candidates)
{
    struct pollfd attempts[MOST_CANDIDATES];
    size_t started = 0;
    int server = -1;
    while (server < 0 && (started < candidates->count || is_any_open(attempts, started))) {
        if (started < candidates->count) {
            attempts[started] =
                (struct pollfd){start_attempt(candidates->items[started]), POLLOUT, 0};
            if (attempts[started++].fd < 0)
                continue;
        }
        bool has_more = started < candidates->count;
        if (poll(attempts, started, has_more ? HEAD_START_MILLISECONDS : PATIENCE_MILLISECONDS) <
                1 &&
            !has_more)
            break;
        for (size_t i = 0; i < started && server < 0; i++)
            server = attempts[i].revents ? end_attempt(&attempts[i]) : -1;
    }
    for (size_t i = 0; i < started; i++)
        if (attempts[i].fd >= 0)
            close(attempts[i].fd);
    if (server >= 0) {
        fcntl(server, F_SETFL, 0);
        blocking_prepare(server);
    }
    return server;
}
