/* The network between all and nothing. Ports and hosts narrow a network that is open, and never
 * open one. A private loopback reaches nothing outside, so it needs no open network. */
#include "compiler/merge/stages.h"
#include "grammar/address/address.h"
#include "grammar/quantity/quantity.h"
#include "stub/blob/hosts.h"

static bool add_port(struct report *report, const struct setting *setting, struct policy *policy)
{
    text_list ports = text_split(report->arena, setting->value, ',');
    LIST_EACH (text, &ports) {
        uint64_t port;
        if (!quantity_parse(*text, QUANTITY_COUNT, UINT16_MAX, &port) ||
            (!port && setting->key == SETTING_CONNECT_PORT))
            return report_error(report, setting->where,
                                "%s \"%s\": expected a port from 1 to 65535", setting->name, *text);
        LIST_PUSH(
            report->arena, &policy->ports,
            (struct endpoint){setting->key == SETTING_BIND_PORT, "", (unsigned)port, setting});
    }
    return true;
}

static bool parse_host(struct arena *arena, const char *text, struct endpoint *endpoint)
{
    struct address address;
    struct ip_address ignored;
    if (!address_parse(arena, text, &address) ||
        (strchr(address.host, ':') && !hosts_parse_address(address.host, &ignored)))
        return false;
    endpoint->kind = !*address.host     ? BLOB_HOST_ANY_PUBLIC
                     : address.wildcard ? BLOB_HOST_SUBDOMAINS
                                        : BLOB_HOST_EXACT;
    endpoint->host = address.host;
    endpoint->port = address.port;
    return true;
}

const char *const *policy_implied_addresses(unsigned kind, const char *host)
{
    static const char *const loopbacks[] = {"127.0.0.1", "::1", NULL}, *const none[] = {NULL};
    return kind == BLOB_HOST_EXACT && text_equal(host, "localhost") ? loopbacks : none;
}

static void list_host(struct arena *arena, struct endpoint host, struct policy *policy)
{
    LIST_PUSH(arena, &policy->hosts, host);
    for (const char *const *address = policy_implied_addresses(host.kind, host.host); *address;
         address++) {
        host.host = *address;
        LIST_PUSH(arena, &policy->hosts, host);
    }
}

static bool add_host(struct report *report, const struct setting *setting, struct policy *policy)
{
    text_list hosts = text_split(report->arena, setting->value, ',');
    LIST_EACH (text, &hosts) {
        struct endpoint host = {.origin = setting};
        if (!parse_host(report->arena, *text, &host))
            return report_error(report, setting->where,
                                "%s \"%s\": expected HOST or HOST:PORT, such as example.com, "
                                "*.example.com:443 or [::1]:80",
                                setting->name, *text);
        list_host(report->arena, host, policy);
    }
    return true;
}

/* What is malformed may be the value itself, so a message neither repeats it nor shows its line. */
static bool refuse_secret(struct report *report, const struct setting *setting, const char *cause)
{
    struct location where = setting->where;
    if (where.source) {
        struct source *unshown = ARENA_NEW(report->arena, struct source);
        *unshown = *where.source;
        unshown->secret = true;
        where.source = unshown;
    }
    return report_error(report, where, "%s: %s", setting->name, cause);
}

static bool add_secret(struct report *report, const struct setting *setting, struct policy *policy)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
    text_list secrets = text_split(report->arena, setting->value, ',');
    LIST_EACH (text, &secrets) {
        struct endpoint host = {.origin = setting};
        size_t size = strspn(*text, letters);
        if (!size || (*text)[size] != '@' || !parse_host(report->arena, *text + size + 1, &host))
            return refuse_secret(report, setting,
                                 "expected NAME@HOST or NAME@HOST:PORT, with the variable's name "
                                 "and not its value, such as API_KEY@api.example.com");
        if (host.kind == BLOB_HOST_ANY_PUBLIC)
            return refuse_secret(report, setting,
                                 "a secret that goes to every host is none; name its host");
        list_host(report->arena, host, policy);
        host.host = text_format(report->arena, "%.*s=%s", (int)size, *text, host.host);
        LIST_PUSH(report->arena, &policy->secrets, host);
    }
    return true;
}

static int compare_endpoints(const void *left, const void *right)
{
    const struct endpoint *a = left, *b = right;
    int order = strcmp(a->host, b->host);
    order = order ? order : (int)a->kind - (int)b->kind;
    return order ? order : (int)a->port - (int)b->port;
}

static void sort_endpoints(endpoint_list *list)
{
    size_t kept = 0;
    LIST_SORT(list, compare_endpoints);
    LIST_EACH (endpoint, list)
        if (!kept || compare_endpoints(endpoint, &list->items[kept - 1]) != 0)
            list->items[kept++] = *endpoint;
    list->count = kept;
}

/* In a private network any port can be bound, so there --bind-port shows one to the host. */
static bool publish_ports(struct report *report, struct policy *policy)
{
    LIST_EACH (port, &policy->ports) {
        if (port->kind == BLOB_PORT_CONNECT)
            return report_error(report, port->origin->where,
                                "%s cannot be combined with --allow-host or loopback; write the "
                                "port as HOST:PORT",
                                port->origin->name);
        if (port->port < BLOB_FIRST_PUBLISHED_PORT || port->port == BLOB_PROXY_PORT)
            return report_error(report, port->origin->where,
                                "%s %u: beside --allow-host or loopback the port is published, so "
                                "it must be %d or above, and not the proxy's %d",
                                port->origin->name, port->port, BLOB_FIRST_PUBLISHED_PORT,
                                BLOB_PROXY_PORT);
        port->kind = BLOB_PORT_PUBLISH;
    }
    return true;
}

/* A port that is published beside the host's own port of that number would lead back to itself.
 * For '*' the proxy takes the port at every address. */
static bool refuse_loops(struct report *report, const struct policy *policy)
{
    LIST_EACH (port, &policy->ports)
        LIST_EACH (host, &policy->hosts) {
            bool is_any = host->kind == BLOB_HOST_ANY_PUBLIC;
            if (host->port == port->port && (is_any || text_equal(host->host, "127.0.0.1")))
                return report_error(
                    report, port->origin->where,
                    "%s %u: that port is also listed as %s:%u; give the command's server another",
                    port->origin->name, port->port,
                    is_any ? "every host's, *" : "the host's own, 127.0.0.1", port->port);
        }
    return true;
}

static void drop_what_needs_a_network(struct report *report, struct policy *policy)
{
    bool drops_ports = policy->ports.count && !policy->loopback.allowed;
    const struct endpoint *first = drops_ports ? policy->ports.items : policy->hosts.items;
    if (drops_ports || policy->hosts.count)
        report_warning(
            report, first->origin->where,
            "%s only narrows an open network, and this one is off; add the profile \"network\"",
            first->origin->name);
    policy->hosts.count = policy->secrets.count = 0;
    policy->ports.count = drops_ports ? 0 : policy->ports.count;
}

static bool choose_reach(struct report *report, struct policy *policy)
{
    const struct setting *socket = policy->last[SETTING_UNIX];
    if ((policy->hosts.count || policy->loopback.allowed) &&
        !(publish_ports(report, policy) && refuse_loops(report, policy)))
        return false;
    if (!policy->network.allowed)
        drop_what_needs_a_network(report, policy);
    policy->reach = policy->hosts.count || policy->loopback.allowed ? BLOB_NETWORK_PRIVATE
                    : policy->ports.count                           ? BLOB_NETWORK_PORTS
                    : policy->network.allowed && !socket            ? BLOB_NETWORK_FULL
                                                                    : BLOB_NETWORK_NONE;
    if (policy->network.allowed && policy->reach == BLOB_NETWORK_NONE)
        report_note(report,
                    "%s closes the internet; to keep it, grant the socket with --rw, or an SSH "
                    "agent with the profile \"ssh\"; the profile \"offline\" silences this",
                    socket->name);
    return true;
}

static bool add_setting(struct report *report, const struct setting *setting, struct policy *policy)
{
    if (setting->key == SETTING_CONNECT_PORT || setting->key == SETTING_BIND_PORT)
        return add_port(report, setting, policy);
    if (setting->key == SETTING_SECRET)
        return add_secret(report, setting, policy);
    return setting->key != SETTING_ALLOW_HOST || add_host(report, setting, policy);
}

bool merge_network(struct report *report, struct policy *policy)
{
    bool valid = true;
    LIST_EACH (layer, &policy->layers)
        LIST_EACH (setting, &(*layer)->settings)
            valid &= !policy_applies(policy, setting) || add_setting(report, setting, policy);
    sort_endpoints(&policy->ports);
    sort_endpoints(&policy->hosts);
    sort_endpoints(&policy->secrets);
    /* Before a closed network drops them, so that the values stay outside all the same. */
    LIST_EACH (secret, &policy->secrets)
        LIST_PUSH(report->arena, &policy->environment,
                  (struct variable_rule){TIER_KEPT_OUTSIDE, BLOB_ENV_WITHHOLD,
                                         text_until(report->arena, secret->host, "="),
                                         .origin = secret->origin});
    if (!valid || !choose_reach(report, policy))
        return false;
    if (!policy->unix_sockets.origin)
        policy->unix_sockets.allowed = policy->reach == BLOB_NETWORK_FULL;
    return true;
}
