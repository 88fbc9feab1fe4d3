/* The network between all and nothing. Ports and hosts narrow a network that is open, and never
 * open one. A private loopback reaches nothing outside, so it needs no open network. */
#include "compiler/merge/stages.h"
#include "grammar/address/address.h"
#include "grammar/quantity/quantity.h"
#include "stub/blob/hosts.h"

#define DNS_OVER_TCP "RES_OPTIONS=use-vc"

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

static bool add_host(struct report *report, const struct setting *setting, struct policy *policy)
{
    text_list hosts = text_split(report->arena, setting->value, ',');
    LIST_EACH (text, &hosts) {
        struct address address;
        struct ip_address ignored;
        if (!address_parse(report->arena, *text, &address) ||
            (strchr(address.host, ':') && !hosts_parse_address(address.host, &ignored)))
            return report_error(report, setting->where,
                                "%s \"%s\": expected HOST or HOST:PORT, such as example.com, "
                                "*.example.com:443 or [::1]:80",
                                setting->name, *text);
        LIST_PUSH(report->arena, &policy->hosts,
                  (struct endpoint){address.wildcard, address.host, address.port, setting});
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

static bool lists_loopback(const struct policy *policy)
{
    struct ip_address address;
    LIST_EACH (endpoint, &policy->hosts)
        if (endpoint->kind == BLOB_HOST_EXACT &&
            (text_equal(endpoint->host, "localhost") ||
             (hosts_parse_address(endpoint->host, &address) && hosts_is_loopback(&address))))
            return true;
    return false;
}

/* The command's own servers are reached directly, unless the host's loopback is listed. */
static text_list proxy_variables(struct arena *arena, bool host_loopback)
{
    static const char *const names[] = {"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"};
    const char *direct = host_loopback ? "" : "localhost,127.0.0.1,::1";
    text_list list = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        LIST_PUSH(arena, &list,
                  text_format(arena, "%s=http://127.0.0.1:%d", names[i], BLOB_PROXY_PORT));
    LIST_PUSH(arena, &list, text_concat(arena, "NO_PROXY=", direct));
    LIST_PUSH(arena, &list, text_concat(arena, "no_proxy=", direct));
    LIST_PUSH(arena, &list, "NODE_USE_ENV_PROXY=1");
    return list;
}

bool network_needs_variable(struct arena *arena, const struct blob *blob, const char *assignment)
{
    text_list usual = proxy_variables(arena, false), other = proxy_variables(arena, true);
    if (blob->counts[BLOB_HOSTS])
        return text_list_has(&usual, assignment) || text_list_has(&other, assignment);
    return blob->counts[BLOB_PORTS] && text_equal(assignment, DNS_OVER_TCP);
}

/* They go just before the flags, so that only --env overrides them. */
static void add_variables(struct arena *arena, struct policy *policy)
{
    struct layer *layer =
        layer_new(arena, LAYER_BUILT_IN, policy->hosts.count ? "proxy" : "ports", "");
    text_list assignments = {0};
    if (policy->hosts.count)
        assignments = proxy_variables(arena, lists_loopback(policy));
    LIST_EACH (port, &policy->ports)
        if (port->kind == BLOB_PORT_CONNECT && port->port == 53)
            LIST_PUSH(arena, &assignments, DNS_OVER_TCP);
    LIST_EACH (assignment, &assignments)
        LIST_PUSH(arena, &layer->settings,
                  (struct setting){SETTING_ENV, PLATFORM_ANY, "env", *assignment, NOWHERE, layer});
    const struct layer *flags = policy->layers.items[policy->layers.count - 1];
    policy->layers.items[policy->layers.count - 1] = policy->for_network = layer;
    LIST_PUSH(arena, &policy->layers, flags);
}

static bool choose_reach(struct report *report, struct policy *policy)
{
    const struct endpoint *first = policy->ports.count ? policy->ports.items : policy->hosts.items;
    if (policy->ports.count && (policy->hosts.count || policy->loopback.allowed))
        return report_error(report, first->origin->where,
                            "%s cannot be combined with --allow-host or loopback; %s",
                            first->origin->name,
                            first->kind == BLOB_PORT_BIND
                                ? "their network is private, and any port can be bound in it"
                                : "write the port as HOST:PORT");
    if (first && !policy->network.allowed) {
        report_warning(
            report, first->origin->where,
            "%s only narrows an open network, and this one is off; add the profile \"network\"",
            first->origin->name);
        policy->ports.count = policy->hosts.count = 0;
    }
    policy->reach = policy->hosts.count || policy->loopback.allowed          ? BLOB_NETWORK_PRIVATE
                    : policy->ports.count                                    ? BLOB_NETWORK_PORTS
                    : policy->network.allowed && !policy->last[SETTING_UNIX] ? BLOB_NETWORK_FULL
                                                                             : BLOB_NETWORK_NONE;
    return true;
}

bool merge_network(struct report *report, struct policy *policy)
{
    bool valid = true;
    LIST_EACH (layer, &policy->layers) {
        LIST_EACH (setting, &(*layer)->settings) {
            if (policy_applies(policy, setting) &&
                (setting->key == SETTING_CONNECT_PORT || setting->key == SETTING_BIND_PORT))
                valid &= add_port(report, setting, policy);
            else if (policy_applies(policy, setting) && setting->key == SETTING_ALLOW_HOST)
                valid &= add_host(report, setting, policy);
        }
    }
    sort_endpoints(&policy->ports);
    sort_endpoints(&policy->hosts);
    if (!valid || !choose_reach(report, policy))
        return false;
    if (!policy->unix_sockets.origin)
        policy->unix_sockets.allowed = policy->reach == BLOB_NETWORK_FULL;
    if (policy->ports.count || policy->hosts.count)
        add_variables(report->arena, policy);
    return true;
}
