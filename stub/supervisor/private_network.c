/* In a private network the proxy gets a socket at each place where a program will look for a listed
 * host: the name servers, the listed addresses, and those that /etc/hosts gives listed names. All
 * other addresses stay unreachable, so that a connection to one fails at once. */
#include "stub/supervisor/loopback.h"
#include "stub/supervisor/network.h"
#include "stub/supervisor/sockets.h"
#include "stub/system/kernel.h"

#include <ctype.h>
#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>

enum { DNS_PORT = 53 };

struct setup {
    const struct blob *blob;
    const struct helper *proxy;
    int routing;
    struct ip_address address; /* in hand */
};

/* The machine may have no IPv6, and then no program looks there. */
static void require(const struct setup *setup, bool is_done)
{
    if (!is_done && hosts_is_ipv4(&setup->address))
        must(-1, "set up the private network");
}

/* An address that is in use has been served already, since nothing else is here yet. */
static void serve(const struct setup *setup, enum message_kind kind, unsigned port)
{
    int made = sockets_listen(&setup->address, port,
                              kind == MESSAGE_DNS_SOCKET ? SOCK_DGRAM : SOCK_STREAM);
    require(setup, made >= 0 || errno == EADDRINUSE);
    if (made >= 0)
        helper_give(setup->proxy, (struct message){.kind = kind}, made);
}

static void serve_port(unsigned port, void *setup)
{
    serve(setup, MESSAGE_HOST_LISTENER, port);
}

static void route_here(struct setup *setup)
{
    if (!hosts_is_loopback(&setup->address))
        require(setup, loopback_add_route(setup->routing, &setup->address,
                                          hosts_is_ipv4(&setup->address) ? 32 : 128));
}

static void serve_host(struct setup *setup, const char *host)
{
    route_here(setup);
    hosts_each_direct_port(setup->blob, host, serve_port, setup);
}

static void serve_every_address(struct setup *setup, struct ip_address any)
{
    setup->address = any;
    require(setup, loopback_add_route(setup->routing, &any, 0));
    hosts_each_direct_port(setup->blob, NULL, serve_port, setup);
}

static void serve_listed_addresses(struct setup *setup)
{
    if (hosts_lists_every_host(setup->blob)) {
        serve_every_address(setup, SOCKETS_IPV4(0, 0, 0, 0));
        serve_every_address(setup, (struct ip_address){0});
    }
    BLOB_EACH (host, setup->blob, BLOB_HOSTS)
        if (host.kind == BLOB_HOST_EXACT && hosts_parse_address(host.data, &setup->address))
            serve_host(setup, host.data);
}

static char *next_word(char **rest)
{
    return strtok_r(NULL, " \t\r\n", rest);
}

/* As the C library reads them: words, up to a comment. */
static void each_line(struct setup *setup, const char *path,
                      void (*visit)(struct setup *setup, char *rest))
{
    FILE *file = fopen(path, "re");
    char *line = NULL;
    for (size_t room = 0; file && getline(&line, &room, file) > 0;) {
        line[strcspn(line, "#")] = '\0';
        for (char *at = line; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        visit(setup, line);
    }
    free(line);
    if (file)
        fclose(file);
}

static bool read_address(struct setup *setup, char **rest)
{
    const char *word = next_word(rest);
    return word && hosts_parse_address(word, &setup->address);
}

/* Under '*' any address is served, and a file that blocks advertisers has a hundred thousand names.
 */
static bool is_listed_by_name(const struct blob *blob, const char *name)
{
    BLOB_EACH (host, blob, BLOB_HOSTS)
        if (host.kind != BLOB_HOST_ANY_PUBLIC && hosts_record_names(&host, name))
            return true;
    return false;
}

/* The loopback is the command's own, apart from the addresses that are listed themselves. */
static void serve_hosts_line(struct setup *setup, char *rest)
{
    if (!read_address(setup, &rest) || !memcmp(&setup->address, &SOCKETS_IPV4(0, 0, 0, 0), 16) ||
        !memcmp(&setup->address, &(struct ip_address){0}, 16))
        return;
    for (const char *name; (name = next_word(&rest));) {
        struct message entry = {MESSAGE_HOSTS_FILE_NAME, .address = setup->address};
        if (!is_listed_by_name(setup->blob, name) ||
            !format(entry.text, sizeof entry.text, "%s", name))
            continue;
        helper_give(setup->proxy, entry, -1);
        if (!hosts_is_loopback(&setup->address))
            serve_host(setup, name);
    }
}

/* Some programs take both addresses for localhost, whatever /etc/hosts says. */
static void name_loopback(const struct setup *setup)
{
    struct message entry = {MESSAGE_HOSTS_FILE_NAME, .address = SOCKETS_LOOPBACK,
                            .text = "localhost"};
    if (!is_listed_by_name(setup->blob, entry.text))
        return;
    helper_give(setup->proxy, entry, -1);
    entry.address = SOCKETS_IPV6_LOOPBACK;
    helper_give(setup->proxy, entry, -1);
}

static void serve_names(struct setup *setup)
{
    route_here(setup);
    serve(setup, MESSAGE_DNS_SOCKET, DNS_PORT);
    serve(setup, MESSAGE_DNS_LISTENER, DNS_PORT);
}

static void serve_resolver_line(struct setup *setup, char *rest)
{
    const char *key = next_word(&rest);
    if (key && !strcmp(key, "nameserver") && read_address(setup, &rest))
        serve_names(setup);
}

/* getaddrinfo can be asked to leave out a family in which the machine has only loopback addresses.
 * With an address in just one, "localhost" would lose the other. */
static void add_own_addresses(struct setup *setup)
{
    setup->address = SOCKETS_BEFORE_STAND_INS;
    require(setup, loopback_add_address(setup->routing, &setup->address, SOCKETS_STAND_IN_PREFIX));
    setup->address = (struct ip_address){{0x20, 0x01, 0, 0x02, [15] = 1}};
    require(setup, loopback_add_address(setup->routing, &setup->address, 128));
}

/* It only adds to the list of refusals, so the run goes on without it. */
static void give_packet_socket(const struct helper *proxy)
{
    int packets = socket(AF_INET, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, IPPROTO_TCP);
    if (packets >= 0)
        helper_give(proxy, (struct message){.kind = MESSAGE_TCP_PACKETS}, packets);
}

void private_network_serve_hosts(const struct blob *blob, const struct helper *proxy)
{
    struct setup setup = {blob, proxy, .address = SOCKETS_LOOPBACK};
    setup.routing =
        (int)must(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, 0), "set up the private network");
    serve(&setup, MESSAGE_PROXY_LISTENER, BLOB_PROXY_PORT);
    give_packet_socket(proxy);
    add_own_addresses(&setup);
    serve_listed_addresses(&setup);
    name_loopback(&setup);
    each_line(&setup, "/etc/hosts", serve_hosts_line);
    each_line(&setup, "/etc/resolv.conf", serve_resolver_line);
    /* Where a program asks if that file names no server, or is not granted. */
    setup.address = SOCKETS_LOOPBACK;
    serve_names(&setup);
    close(setup.routing);
}

const char *const *private_network_find_name_services(const struct launch *launch)
{
    static const char *const sockets[] = {"/var/run/nscd/socket", "/run/avahi-daemon/socket",
                                          "/run/systemd/resolve/io.systemd.Resolve", NULL};
    const char **found = reserve(sizeof sockets), **next = found;
    bool can_connect = launch->abi < ABI_UNIX && launch->blob.counts[BLOB_HOSTS] &&
                       blob_first(&launch->blob, BLOB_NETWORK).flags & BLOB_UNIX_SOCKETS;
    for (const char *const *path = sockets; can_connect && *path; path++)
        if (is_there(access(*path, F_OK), *path))
            *next++ = *path;
    return found;
}
