#include "stub/proxy/exchange.h"

#include "stub/proxy/conversation.h"
#include "stub/proxy/refusal.h"
#include "stub/supervisor/delivery.h"
#include "stub/supervisor/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

enum {
    HOLD_MILLISECONDS = 50,
    /* For a server to go on after its client has gone, and for a client to take the last bytes. */
    FAREWELL_MILLISECONDS = 30000,
    LINGER_MILLISECONDS = 1000,
    MOST_DISCARDED_READS = 1024,
};

struct exchange {
    struct peer *client, *server;
    struct conversation *conversation;
    enum transfer server_input; /* how it ended, once it has */
    bool server_output_ended, client_is_gone;
};

static enum transfer explain(struct peer *peer, ssize_t result, short event)
{
    if (result >= 0)
        return result ? TRANSFER_MADE : TRANSFER_ENDED;
    peer->awaited = (short)(peer->awaited | (errno == EAGAIN ? event : 0));
    return errno == EAGAIN ? TRANSFER_WAITS : TRANSFER_BROKEN;
}

static enum transfer receive(struct peer *peer, struct message_flow *flow)
{
    struct queue *in = &flow->in;
    queue_move_to_front(in);
    if (flow->input_ended || in->end == in->room)
        return TRANSFER_WAITS;
    enum transfer result;
    if (peer->tls) {
        result = tls_read(peer, in);
    } else {
        ssize_t size = recv(peer->socket, in->bytes + in->end, in->room - in->end, 0);
        in->end += size > 0 ? (size_t)size : 0;
        result = explain(peer, size, POLLIN);
    }
    flow->input_ended = result != TRANSFER_MADE && result != TRANSFER_WAITS;
    return result;
}

static enum transfer transmit(struct peer *peer, struct queue *out)
{
    struct span bytes = queue_content(out);
    if (!bytes.size)
        return TRANSFER_WAITS;
    if (peer->tls)
        return tls_write(peer, out);
    ssize_t size = send(peer->socket, bytes.at, bytes.size, MSG_NOSIGNAL);
    queue_take(out, size > 0 ? (size_t)size : 0);
    return explain(peer, size, POLLOUT);
}

/* False if it has to wait. */
static bool end_output(struct peer *peer)
{
    if (peer->tls && tls_end_output(peer) == TRANSFER_WAITS)
        return false;
    shutdown(peer->socket, SHUT_WR);
    return true;
}

/* A client that has gone cannot have waited for an answer, so what it sent still counts. */
static void end_requests_if_sent(struct exchange *exchange)
{
    const struct message_flow *requests = &exchange->conversation->requests;
    bool has_sent_all = conversation_has_sent_all(exchange->conversation);
    if (exchange->client_is_gone)
        exchange->server_output_ended =
            has_sent_all || (requests->stage == STAGE_COMPLETE && queue_is_empty(&requests->out));
    else if (has_sent_all)
        exchange->server_output_ended = end_output(exchange->server);
}

/* Drops what is queued for a peer that takes no more. False if nothing changed. */
static bool feed(struct peer *peer, struct queue *out, bool *takes_no_more)
{
    if (queue_is_empty(out))
        return false;
    enum transfer result = *takes_no_more ? TRANSFER_BROKEN : transmit(peer, out);
    if (result != TRANSFER_MADE && result != TRANSFER_WAITS) {
        *takes_no_more = true;
        queue_clear(out);
    }
    return result != TRANSFER_WAITS;
}

/* A server that has stopped reading may have answered all the same. */
static bool feed_server(struct exchange *exchange)
{
    struct queue *out = &exchange->conversation->requests.out;
    bool had_ended = exchange->server_output_ended;
    if (!had_ended)
        end_requests_if_sent(exchange);
    return queue_is_empty(out) ? exchange->server_output_ended != had_ended
                               : feed(exchange->server, out, &exchange->server_output_ended);
}

static bool receive_both(struct exchange *exchange)
{
    enum transfer from_client = receive(exchange->client, &exchange->conversation->requests),
                  from_server = receive(exchange->server, &exchange->conversation->responses);
    exchange->client_is_gone |= from_client == TRANSFER_BROKEN || from_client == TRANSFER_CUT;
    if (from_server != TRANSFER_WAITS)
        exchange->server_input = from_server;
    return from_client != TRANSFER_WAITS || from_server != TRANSFER_WAITS;
}

static bool holds_requests(const struct exchange *exchange)
{
    const struct message_flow *requests = &exchange->conversation->requests;
    return !exchange->server_output_ended && !exchange->conversation->is_over &&
           !(queue_is_empty(&requests->in) && queue_is_empty(&requests->out));
}

/* False if nothing could be moved. */
static bool move_bytes(struct exchange *exchange)
{
    struct conversation *conversation = exchange->conversation;
    exchange->client->awaited = exchange->server->awaited = 0;
    delivery_hold(exchange->client->socket, exchange->server->socket, true);
    bool moved = !conversation->is_over && receive_both(exchange);
    moved |= conversation_advance(conversation);
    if (*conversation->note)
        refusal_note(conversation->note);
    *conversation->note = '\0';
    moved |= !conversation->is_over && feed_server(exchange);
    delivery_hold(exchange->client->socket, exchange->server->socket, holds_requests(exchange));
    return feed(exchange->client, &exchange->conversation->responses.out,
                &exchange->client_is_gone) ||
           moved;
}

static struct pollfd awaited(const struct peer *peer)
{
    return (struct pollfd){peer->awaited ? peer->socket : -1, peer->awaited, 0};
}

/* False if it is time to give up. */
static bool await_bytes(struct exchange *exchange)
{
    struct conversation *conversation = exchange->conversation;
    struct pollfd events[] = {awaited(exchange->client), awaited(exchange->server)};
    bool holds = !queue_is_empty(&conversation->responses.held) &&
                 queue_is_empty(&conversation->responses.out);
    if (poll(events, 2,
             holds                                ? HOLD_MILLISECONDS
             : conversation->requests.input_ended ? FAREWELL_MILLISECONDS
                                                  : -1) != 0)
        return true;
    conversation_release_held(conversation);
    return holds;
}

/* Closing with unread input would reset the connection, and the last response could be lost. */
static void discard_input(int client)
{
    for (int reads = 0; reads < MOST_DISCARDED_READS &&
                        poll(&(struct pollfd){client, POLLIN, 0}, 1, LINGER_MILLISECONDS) > 0 &&
                        recv(client, NULL, CONVERSATION_LARGEST_HEAD, MSG_TRUNC) > 0;)
        reads++;
}

static bool await_room(int client)
{
    return poll(&(struct pollfd){client, POLLOUT, 0}, 1, FAREWELL_MILLISECONDS) > 0;
}

/* The client's connection ends as the server's did, so that it can tell whether a transfer was
 * whole. */
static void part_with_client(const struct exchange *exchange)
{
    int client = exchange->client->socket;
    if (!exchange->conversation->is_over || exchange->conversation->is_broken ||
        (exchange->server_input == TRANSFER_BROKEN &&
         exchange->conversation->responses.stage != STAGE_COMPLETE)) {
        relay_reset_on_close(client);
        return;
    }
    if (exchange->server_input != TRANSFER_CUT && await_room(client))
        end_output(exchange->client);
    shutdown(client, SHUT_WR);
    discard_input(client);
}

static void carry(struct exchange *exchange)
{
    const struct conversation *conversation = exchange->conversation;
    while (!(exchange->client_is_gone && exchange->server_output_ended) &&
           !(conversation->is_over && queue_is_empty(&conversation->responses.out)))
        if (!move_bytes(exchange) && !await_bytes(exchange))
            break;
    if (!exchange->client_is_gone)
        part_with_client(exchange);
}

void exchange_run(struct peer *client, struct peer *server, const struct destination *destination,
                  const struct mask *masks, struct span already_read)
{
    struct conversation *conversation =
        mmap(NULL, conversation_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (conversation == MAP_FAILED)
        return;
    conversation_start(conversation, destination, masks);
    queue_add(&conversation->requests.in, already_read);
    if (fcntl(client->socket, F_SETFL, O_NONBLOCK) == 0 &&
        fcntl(server->socket, F_SETFL, O_NONBLOCK) == 0)
        carry(&(struct exchange){client, server, .conversation = conversation});
    munmap(conversation, conversation_size());
}

void exchange_answer(struct peer *client, const char *status, const char *message)
{
    char text[2 * NOTE_SIZE];
    struct queue out = {.bytes = text, .room = sizeof text};
    heads_write_answer(status, message, &out);
    while (transmit(client, &out) == TRANSFER_MADE)
        ;
    end_output(client);
    discard_input(client->socket);
}
