/* Bytes go from socket to socket through a pipe, so they are never copied into this process. A
 * connection that falls quiet gives its pipes back. */
#include "stub/supervisor/relay.h"

#include "stub/supervisor/delivery.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

enum { USUAL_PIPE = 64 * 1024, LARGE_PIPE = 1024 * 1024, QUIET_MILLISECONDS = 200 };
enum { FLUSH_MILLISECONDS = 30000 };

struct flow {
    int from, to, pipe[2];
    size_t held;
    bool ended, enlarged;
};

static void release_pipe(struct flow *flow)
{
    if (flow->pipe[0] < 0)
        return;
    close(flow->pipe[0]);
    close(flow->pipe[1]);
    flow->pipe[0] = -1;
    flow->enlarged = false;
}

static bool fill(struct flow *flow)
{
    if (flow->pipe[0] < 0 && pipe2(flow->pipe, O_CLOEXEC | O_NONBLOCK) < 0)
        return false;
    ssize_t moved = splice(flow->from, NULL, flow->pipe[1], NULL, LARGE_PIPE, SPLICE_F_NONBLOCK);
    if (moved < 0)
        return errno == EAGAIN;
    flow->held = (size_t)moved;
    flow->ended = moved == 0;
    if (flow->ended)
        shutdown(flow->to, SHUT_WR);
    if (moved >= USUAL_PIPE && !flow->enlarged) {
        flow->enlarged = true;
        fcntl(flow->pipe[0], F_SETPIPE_SZ, LARGE_PIPE);
    }
    return true;
}

static bool drain(struct flow *flow)
{
    ssize_t moved = splice(flow->pipe[0], NULL, flow->to, NULL, flow->held, SPLICE_F_NONBLOCK);
    flow->held -= moved > 0 ? (size_t)moved : 0;
    return moved > 0 || errno == EAGAIN;
}

static struct pollfd awaited(const struct flow *flow)
{
    return flow->held ? (struct pollfd){flow->to, POLLOUT, 0}
                      : (struct pollfd){flow->ended ? -1 : flow->from, POLLIN, 0};
}

/* If one side stops reading, what it has sent must still reach the other. */
static bool advance(struct flow *flow)
{
    delivery_hold(flow->from, flow->to, true);
    if (!flow->held && !fill(flow))
        return false;
    if (flow->held && !drain(flow)) {
        flow->held = 0;
        flow->ended = true;
    }
    delivery_hold(flow->from, flow->to, flow->held);
    return true;
}

/* A plain close would make a transfer that broke look complete. A reset discards what is unsent,
 * so that goes first. */
void relay_reset_on_close(int peer)
{
    setsockopt(peer, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){1}, sizeof(int));
    poll(&(struct pollfd){peer, POLLOUT, 0}, 1, FLUSH_MILLISECONDS);
    setsockopt(peer, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
}

/* A client that has closed looks like one that has only finished sending, and a silent server would
 * keep its place for ever. So these get half of the places, and the quietest makes room. */
struct half_closed {
    int server;
    atomic_ulong last_active;
    atomic_bool is_evicted;
    struct half_closed **place;
};

static struct half_closed *half_closed[RELAY_MOST_CONNECTIONS / 2];
static pthread_mutex_t half_closed_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_ulong activity;

static void take_place(struct half_closed *own)
{
    pthread_mutex_lock(&half_closed_lock);
    struct half_closed **place = half_closed, **end = half_closed + RELAY_MOST_CONNECTIONS / 2;
    for (struct half_closed **other = place; *place && other < end; other++)
        if (!*other || (*other)->last_active < (*place)->last_active)
            place = other;
    if (*place) {
        (*place)->is_evicted = true;
        shutdown((*place)->server, SHUT_RDWR);
    }
    *(own->place = place) = own;
    pthread_mutex_unlock(&half_closed_lock);
}

static void leave_place(const struct half_closed *own)
{
    pthread_mutex_lock(&half_closed_lock);
    if (own->place && *own->place == own)
        *own->place = NULL;
    pthread_mutex_unlock(&half_closed_lock);
}

void relay(int client, int server)
{
    struct flow flows[] = {{client, server, .pipe = {-1, -1}}, {server, client, .pipe = {-1, -1}}};
    bool going = fcntl(client, F_SETFL, O_NONBLOCK) == 0 && fcntl(server, F_SETFL, O_NONBLOCK) == 0;
    struct half_closed own = {.server = server};
    delivery_hold(client, server, false);
    while (going && !(flows[0].ended && flows[1].ended)) {
        struct pollfd events[] = {awaited(&flows[0]), awaited(&flows[1])};
        bool has_spare =
            (flows[0].pipe[0] >= 0 && !flows[0].held) || (flows[1].pipe[0] >= 0 && !flows[1].held);
        int ready = poll(events, 2, has_spare ? QUIET_MILLISECONDS : -1);
        going = !own.is_evicted;
        for (size_t i = 0; i < 2 && going; i++) {
            if (ready == 0 && !flows[i].held)
                release_pipe(&flows[i]);
            going = ready < 0 ? errno == EINTR : !events[i].revents || advance(&flows[i]);
        }
        if (flows[0].ended && ready > 0)
            own.last_active = ++activity;
        if (flows[0].ended && !flows[1].ended && !own.place)
            take_place(&own);
    }
    leave_place(&own);
    release_pipe(&flows[0]);
    release_pipe(&flows[1]);
    if (!going) {
        relay_reset_on_close(client);
        relay_reset_on_close(server);
    }
}
