/* One client of the proxy, from its first bytes to the way that they are carried. Most are relayed
 * unread. Any failure ends only this. */
#include "stub/proxy/connection.h"

#include "stub/proxy/blocking.h"
#include "stub/proxy/dial.h"
#include "stub/proxy/exchange.h"
#include "stub/proxy/lookup.h"
#include "stub/proxy/opening.h"
#include "stub/proxy/refusal.h"
#include "stub/proxy/settings.h"
#include "stub/supervisor/delivery.h"
#include "stub/supervisor/relay.h"
#include "stub/supervisor/sockets.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

enum { LARGEST_REQUEST = 16384, REWRITING_ADDS = 512 };
/* For the rest of an opening. Bytes that only might begin one can be all that a client sends. */
enum { KNOWN_PROTOCOL_MILLISECONDS = 5000, UNKNOWN_PROTOCOL_MILLISECONDS = 200 };

/* Keeps a function's buffers out of the stack that a long relay holds. */
#define OWN_FRAME __attribute__((noinline))

struct connection {
    const struct blob *blob;
    int client;
    struct endpoint server;
    struct dialed dialed;
};

static bool reach_server(struct connection *connection, bool is_plain_http)
{
    if (connection->dialed.socket >= 0)
        close(connection->dialed.socket);
    dial(connection->blob, &connection->server, is_plain_http, &connection->dialed);
    if (connection->dialed.socket < 0)
        dial_report(&connection->server, &connection->dialed);
    return connection->dialed.socket >= 0;
}

static bool has_secret(const struct connection *connection)
{
    return hosts_has_secret(connection->blob, connection->server.host, connection->server.port);
}

/* NULL if values may go to this server without TLS. */
static const char *objection_to_plain_text(const struct connection *connection)
{
    if (!connection->dialed.is_loopback)
        return "the request did not use TLS";
    BLOB_EACH (port, connection->blob, BLOB_PORTS)
        if (port.kind == BLOB_PORT_PUBLISH && port.value == connection->server.port)
            return "--bind-port leads that port back to the command";
    return NULL;
}

static void carry_plain_http(const struct connection *connection, struct span first_request)
{
    const struct company_proxy *forwarder = connection->dialed.forwarder;
    struct destination destination = {connection->server, proxy_settings->secrets,
                                      objection_to_plain_text(connection),
                                      forwarder ? forwarder->fields : NULL, first_request.size > 0};
    exchange_run(&(struct peer){.socket = connection->client},
                 &(struct peer){.socket = connection->dialed.socket}, &destination,
                 forwarder ? proxy_settings->forwarder_masks : proxy_settings->masks,
                 first_request);
}

/* The client's handshake comes first, so that it can be told why the server's failed. */
OWN_FRAME static void open_tls(const struct connection *connection)
{
    char problem[NOTE_SIZE];
    struct peer client = {.socket = connection->client},
                server = {.socket = connection->dialed.socket};
    struct destination destination = {connection->server, .secrets = proxy_settings->secrets};
    if (!tls_accept(&client, connection->server.host, problem)) {
        refusal_note(problem);
    } else if (!tls_connect(&server, connection->server.host, problem)) {
        refusal_note(problem);
        exchange_answer(&client, "502 Bad Gateway", problem);
    } else {
        exchange_run(&client, &server, &destination, proxy_settings->masks, span_of(""));
    }
    tls_release(&client);
    tls_release(&server);
}

/* A server that speaks first, as ssh's may, speaks neither TLS nor HTTP. */
OWN_FRAME static struct opening await_opening(const struct connection *connection)
{
    char bytes[OPENING_LARGEST];
    struct queue seen = {.bytes = bytes, .room = sizeof bytes};
    struct opening opening = {PROTOCOL_OTHER, .is_incomplete = true};
    struct pollfd events[] = {{connection->client, POLLIN, 0},
                              {connection->dialed.socket, POLLIN, 0}};
    delivery_hold(connection->client, -1, false);
    poll(events, 2, -1);
    while (events[0].revents && opening.is_incomplete &&
           blocking_peek_more(connection->client, &seen,
                              opening.protocol == PROTOCOL_OTHER ? UNKNOWN_PROTOCOL_MILLISECONDS
                                                                 : KNOWN_PROTOCOL_MILLISECONDS))
        opening = opening_read(queue_content(&seen));
    return opening;
}

static bool names_another_host(const struct connection *connection, const struct opening *opening)
{
    return *opening->host && strcmp(opening->host, connection->server.host) != 0;
}

static void carry(const struct connection *connection, const struct opening *opening)
{
    if (opening->protocol == PROTOCOL_TLS && has_secret(connection) && !opening->excludes_http_1 &&
        !names_another_host(connection, opening))
        open_tls(connection);
    else if (connection->dialed.forwarder ||
             (opening->protocol == PROTOCOL_HTTP && has_secret(connection)))
        carry_plain_http(connection, span_of(""));
    else
        relay(connection->client, connection->dialed.socket);
}

OWN_FRAME static bool send_head(const struct connection *connection,
                                const struct request_head *request)
{
    char bytes[LARGEST_REQUEST + REWRITING_ADDS], note[NOTE_SIZE];
    struct queue head = {.bytes = bytes, .room = sizeof bytes};
    heads_write_request(&(struct destination){connection->server, .takes_one_request = true},
                        request, &head, note);
    return !head.overflowed && blocking_send(connection->dialed.socket, queue_content(&head));
}

static bool answer(const struct connection *connection, const char *status, const char *message)
{
    exchange_answer(&(struct peer){.socket = connection->client}, status, message);
    return false;
}

static bool read_head(int client, struct queue *head)
{
    delivery_hold(client, -1, false);
    if (recv(client, &(char){0}, 1, MSG_PEEK) < 1)
        return false;
    delivery_hold(client, -1, true);
    return blocking_read_head(client, head);
}

/* Returns whether bytes are still to be carried. A plain request is the only one of its connection,
 * since the next could be for another host. */
OWN_FRAME static bool serve_request(struct connection *connection, bool *is_tunnel)
{
    char bytes[LARGEST_REQUEST];
    struct queue head = {.bytes = bytes, .room = sizeof bytes};
    struct request_head request;
    if (!read_head(connection->client, &head) ||
        !http_read_request(queue_content(&head), &request) ||
        (request.form != TARGET_TUNNEL && request.form != TARGET_HTTP_URL))
        return answer(connection, "400 Bad Request",
                      "expected CONNECT or an http:// request, of at most 16 KiB");
    *is_tunnel = request.form == TARGET_TUNNEL;
    delivery_hold(connection->client, -1, !*is_tunnel);
    connection->server = request.target;
    connection->server.port = request.target.port ? request.target.port : HTTP_PORT;
    if (!reach_server(connection, !*is_tunnel && !request.head.is_websocket))
        return answer(connection,
                      connection->dialed.is_refused ? "403 Forbidden" : "502 Bad Gateway",
                      connection->dialed.problem);
    if (*is_tunnel)
        return blocking_send(connection->client,
                             span_of("HTTP/1.1 200 Connection established\r\n\r\n"));
    if (!has_secret(connection) && !connection->dialed.forwarder && !request.head.has_upgrade)
        return send_head(connection, &request);
    carry_plain_http(connection, queue_content(&head));
    return false;
}

static void prepare_client(int client)
{
    blocking_prepare(client);
    /* This leg is a loopback. Pacing it, as BBR does, would halve the throughput. */
    setsockopt(client, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
}

void connection_serve(const struct blob *blob, int client)
{
    struct connection connection = {blob, client, .dialed.socket = -1};
    struct opening opening = {.protocol = PROTOCOL_OTHER};
    bool is_tunnel;
    prepare_client(client);
    if (serve_request(&connection, &is_tunnel)) {
        if (is_tunnel && has_secret(&connection))
            opening = await_opening(&connection);
        carry(&connection, &opening);
    }
    if (connection.dialed.socket >= 0)
        close(connection.dialed.socket);
}

/* /etc/hosts can give one address to several names, and only the opening tells them apart. */
static bool means_another_host(const struct connection *connection, const struct opening *opening)
{
    struct ip_address called;
    struct endpoint named = {.port = connection->server.port};
    memcpy(named.host, opening->host, sizeof named.host);
    if (!names_another_host(connection, opening) ||
        hosts_find(connection->blob, named.host, named.port) < 0 ||
        sockets_own_address(connection->client, &called) < 0)
        return false;
    bool is_there = false;
    struct addrinfo *found = lookup_briefly(&named);
    for (const struct addrinfo *next = found; next; next = next->ai_next)
        is_there |= !memcmp(lookup_address(next).bytes, called.bytes, sizeof called.bytes);
    lookup_release(found);
    return is_there;
}

/* The server is reached before the client has spoken, so that it can speak first. If the opening
 * shows that to have been the wrong way, it is reached again. */
static bool reach_server_directly(struct connection *connection, struct opening *opening)
{
    const struct company_proxies *company = &proxy_settings->company;
    bool may_be_http = connection->server.port == HTTP_PORT;
    if (!reach_server(connection, may_be_http))
        return false;
    if (!proxy_settings->secrets && !company->for_http.variable && !company->for_rest.variable)
        return true;
    *opening = await_opening(connection);
    bool is_http = may_be_http && opening->protocol == PROTOCOL_HTTP && !opening->is_websocket;
    if (means_another_host(connection, opening))
        memcpy(connection->server.host, opening->host, sizeof opening->host);
    else if (is_http || !connection->dialed.forwarder)
        return true;
    return reach_server(connection, is_http);
}

void connection_serve_direct(const struct blob *blob, int client, const char *host, unsigned port)
{
    struct connection connection = {blob, client, {.port = port}, {.socket = -1}};
    struct opening opening = {.protocol = PROTOCOL_OTHER};
    format(connection.server.host, sizeof connection.server.host, "%s", host);
    prepare_client(client);
    if (reach_server_directly(&connection, &opening)) {
        carry(&connection, &opening);
        close(connection.dialed.socket);
    } else {
        relay_reset_on_close(client);
    }
}
