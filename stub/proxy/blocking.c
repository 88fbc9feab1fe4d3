#include "stub/proxy/blocking.h"

#include "stub/proxy/http.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>

enum { PATIENCE_SECONDS = 30 };

void blocking_prepare(int peer)
{
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(peer, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(peer, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

bool blocking_send(int peer, struct span bytes)
{
    return send(peer, bytes.at, bytes.size, MSG_NOSIGNAL) == (ssize_t)bytes.size;
}

static bool await_input(int peer, size_t size, int milliseconds)
{
    setsockopt(peer, SOL_SOCKET, SO_RCVLOWAT, &(int){(int)size}, sizeof(int));
    bool has_come = poll(&(struct pollfd){peer, POLLIN, 0}, 1, milliseconds) > 0;
    setsockopt(peer, SOL_SOCKET, SO_RCVLOWAT, &(int){1}, sizeof(int));
    return has_come;
}

bool blocking_peek_more(int peer, struct queue *seen, int milliseconds)
{
    if (seen->end == seen->room || (seen->end && !await_input(peer, seen->end + 1, milliseconds)))
        return false;
    ssize_t size = recv(peer, seen->bytes, seen->room, MSG_PEEK);
    if (size <= (ssize_t)seen->end)
        return false;
    seen->end = (size_t)size;
    return true;
}

bool blocking_read_head(int peer, struct queue *head)
{
    for (size_t size = 0; !size;) {
        char *next = head->bytes + head->end;
        ssize_t seen =
            head->end < head->room ? recv(peer, next, head->room - head->end, MSG_PEEK) : 0;
        if (seen <= 0)
            return false;
        size = http_block_size(span_between(head->bytes, next + seen));
        size_t wanted = size ? size - head->end : (size_t)seen;
        if (recv(peer, next, wanted, MSG_WAITALL) != (ssize_t)wanted)
            return false;
        head->end += wanted;
    }
    return true;
}
