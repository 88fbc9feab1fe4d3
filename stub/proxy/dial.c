#include "stub/proxy/dial.h"

#include "stub/blob/format.h"
#include "stub/blob/hosts.h"
#include "stub/proxy/blocking.h"
#include "stub/proxy/candidates.h"
#include "stub/proxy/lookup.h"
#include "stub/proxy/refusal.h"
#include "stub/proxy/settings.h"
#include "stub/supervisor/sockets.h"

#include <unistd.h>

enum { LARGEST_REPLY = 16384, PROXY_AUTHENTICATION_REQUIRED = 407 };

static bool may_reach(const struct blob *blob, const struct addrinfo *candidate, unsigned port,
                      struct dialed *result)
{
    struct ip_address address = lookup_address(candidate);
    hosts_format_address(&address, result->private_address);
    return hosts_may_reach(blob, &address, port);
}

/* The address that was checked is the one connected to. */
static void dial_directly(const struct blob *blob, const struct endpoint *server,
                          struct dialed *result)
{
    struct addrinfo *found = lookup(server);
    struct candidates allowed = {0};
    struct ip_address reached;
    for (const struct addrinfo *next = found; next; next = next->ai_next)
        if (may_reach(blob, next, server->port, result))
            candidates_add(&allowed, next);
    result->is_refused = found && !allowed.count;
    result->socket = candidates_connect(&allowed);
    result->is_loopback =
        sockets_peer_address(result->socket, &reached) >= 0 && hosts_is_loopback(&reached);
    lookup_release(found);
}

/* A proxy on this machine, such as that of an outer bulle, may come with a name server that answers
 * with stand-ins. Those say nothing of where the host is. */
static bool is_stand_in(const struct company_proxy *proxy, const struct addrinfo *candidate)
{
    struct ip_address address = lookup_address(candidate), own;
    return hosts_parse_address(proxy->address.host, &own) && hosts_is_loopback(&own) &&
           hosts_is_ipv4(&address) && address.bytes[12] == SOCKETS_BEFORE_STAND_INS.bytes[12] &&
           (address.bytes[13] & ~1) == SOCKETS_BEFORE_STAND_INS.bytes[13];
}

/* The company's proxy chooses among the addresses, so one that is private is enough. What it finds
 * for a name that does not resolve here cannot be known. */
static bool is_known_to_be_private(const struct blob *blob, const struct company_proxy *proxy,
                                   const struct endpoint *server, struct dialed *result)
{
    struct addrinfo *found = lookup_briefly(server);
    const struct addrinfo *next = found;
    while (next && (is_stand_in(proxy, next) || may_reach(blob, next, server->port, result)))
        next = next->ai_next;
    bool is_private = next;
    lookup_release(found);
    return is_private;
}

/* Returns the status of its answer, or 0. */
__attribute__((noinline)) static unsigned
ask_for_tunnel(int socket, const struct company_proxy *proxy, const struct endpoint *server)
{
    char text[LARGEST_REPLY], target[ENDPOINT_TEXT_SIZE];
    struct response_head response;
    heads_spell_endpoint(server, target);
    format(text, sizeof text, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", target, target,
           proxy->fields);
    struct queue head = {.bytes = text, .room = sizeof text};
    return blocking_send(socket, span_of(text)) && blocking_read_head(socket, &head) &&
                   http_read_status(queue_content(&head), &response)
               ? response.status
               : 0;
}

/* Its answer is not passed on, since an error page may repeat the password. */
static void open_tunnel(const struct company_proxy *proxy, const struct endpoint *server,
                        struct dialed *result)
{
    char target[ENDPOINT_TEXT_SIZE];
    unsigned status = ask_for_tunnel(result->socket, proxy, server);
    if (status / 100 == 2)
        return;
    close(result->socket);
    result->socket = -1;
    heads_spell_endpoint(server, target);
    if (!status)
        format(result->problem, NOTE_SIZE, "the proxy in %s gave no HTTP answer for %s",
               proxy->variable, target);
    else
        format(result->problem, NOTE_SIZE, "the proxy in %s answered %u for %s: %s",
               proxy->variable, status, target,
               status == PROXY_AUTHENTICATION_REQUIRED
                   ? "it wants another user name or password, and bulle can send only Basic ones"
                   : "if that host needs no proxy, add it to no_proxy");
}

/* The caller chose this address, so it may be a private one. */
static int connect_to_proxy(const struct company_proxy *proxy)
{
    struct candidates all = {0};
    struct addrinfo *found = lookup(&proxy->address);
    for (const struct addrinfo *next = found; next; next = next->ai_next)
        candidates_add(&all, next);
    int socket = candidates_connect(&all);
    lookup_release(found);
    return socket;
}

static void dial_through(const struct company_proxy *proxy, const struct endpoint *server,
                         bool is_plain_http, struct dialed *result)
{
    result->is_worth_a_note = true;
    if (proxy->problem)
        format(result->problem, NOTE_SIZE,
               "%s was not reached, because %s cannot be honoured: %s; change it, or add that host "
               "to no_proxy",
               server->host, proxy->variable, proxy->problem);
    else if ((result->socket = connect_to_proxy(proxy)) < 0)
        format(result->problem, NOTE_SIZE, "%s was not reached, because the proxy in %s cannot be",
               server->host, proxy->variable);
    else if (is_plain_http)
        result->forwarder = proxy;
    else
        open_tunnel(proxy, server, result);
}

static void explain_refusal(const struct endpoint *server, struct dialed *result)
{
    char wanted[ENDPOINT_TEXT_SIZE], needed[ENDPOINT_TEXT_SIZE];
    struct endpoint missing = *server;
    if (*result->private_address)
        format(missing.host, sizeof missing.host, "%s", result->private_address);
    heads_spell_endpoint(server, wanted);
    heads_spell_endpoint(&missing, needed);
    format(result->problem, NOTE_SIZE, "denied: connect %s%s: add --allow-host %s", wanted,
           *result->private_address ? ", which is at a private address" : "", needed);
}

void dial(const struct blob *blob, const struct endpoint *server, bool is_plain_http,
          struct dialed *result)
{
    const struct company_proxy *proxy =
        company_proxy_choose(&proxy_settings->company, server, is_plain_http);
    *result = (struct dialed){.socket = -1};
    format(result->problem, NOTE_SIZE, "cannot reach %s on port %u", server->host, server->port);
    if (hosts_find(blob, server->host, server->port) < 0 ||
        (proxy && is_known_to_be_private(blob, proxy, server, result)))
        result->is_refused = true;
    else if (proxy)
        dial_through(proxy, server, is_plain_http, result);
    else
        dial_directly(blob, server, result);
    if (result->is_refused)
        explain_refusal(server, result);
}

void dial_report(const struct endpoint *server, const struct dialed *result)
{
    if (result->is_refused)
        refusal_report(server->host, server->port,
                       *result->private_address ? result->private_address : NULL);
    else if (result->is_worth_a_note)
        refusal_note(result->problem);
}
