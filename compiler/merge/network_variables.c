/* The variables that go with a network: those that lead to our proxy, and the caller's own settings
 * for a company's proxy and certificates. */
#include "compiler/merge/stages.h"
#include "stub/blob/hosts.h"

#define DNS_OVER_TCP "RES_OPTIONS=use-vc"

static const char *const proxy_names[] = {"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY",
                                          "http_proxy", "https_proxy", "all_proxy"};
static const char *const exception_names[] = {"NO_PROXY", "no_proxy"};

const char *const network_certificate_variables[] = {
    "CARGO_HTTP_CAINFO", "CURL_CA_BUNDLE",      "DENO_CERT", "GIT_SSL_CAINFO",
    "NIX_SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "PIP_CERT",  "REQUESTS_CA_BUNDLE",
    "SSL_CERT_DIR",      "SSL_CERT_FILE",       NULL};

/* A listed port of the host's loopback appears on the sandbox's. Only the proxy reaches them all.
 */
static bool lists_whole_loopback(const struct policy *policy)
{
    struct ip_address address;
    LIST_EACH (endpoint, &policy->hosts)
        if (!endpoint->port && endpoint->kind == BLOB_HOST_EXACT &&
            (text_equal(endpoint->host, "localhost") ||
             (hosts_parse_address(endpoint->host, &address) && hosts_is_loopback(&address))))
            return true;
    return false;
}

static text_list host_list_assignments(struct arena *arena, bool proxies_loopback)
{
    text_list list = {0};
    for (size_t i = 0; i < COUNT_OF(proxy_names); i++)
        LIST_PUSH(arena, &list,
                  text_format(arena, "%s=http://127.0.0.1:%d", proxy_names[i], BLOB_PROXY_PORT));
    for (size_t i = 0; i < COUNT_OF(exception_names); i++)
        LIST_PUSH(arena, &list,
                  text_format(arena, "%s=%s", exception_names[i],
                              proxies_loopback ? "" : "localhost,127.0.0.1,::1"));
    LIST_PUSH(arena, &list, "NODE_USE_ENV_PROXY=1");
    /* Names are looked up as they are written. The proxy applies the caller's search domains. */
    LIST_PUSH(arena, &list, "LOCALDOMAIN=");
    return list;
}

bool network_needs_variable(struct arena *arena, const struct blob *blob, const char *assignment)
{
    text_list usual = host_list_assignments(arena, false),
              other = host_list_assignments(arena, true);
    if (blob->counts[BLOB_HOSTS])
        return text_list_has(&usual, assignment) || text_list_has(&other, assignment);
    return blob_first(blob, BLOB_NETWORK).kind == BLOB_NETWORK_PORTS &&
           text_equal(assignment, DNS_OVER_TCP);
}

/* They go just before the flags, so that only --env overrides them. */
static void add_assignments(struct arena *arena, struct policy *policy)
{
    struct layer *layer =
        layer_new(arena, LAYER_BUILT_IN, policy->hosts.count ? "proxy" : "ports", "");
    text_list assignments = {0};
    if (policy->hosts.count)
        assignments = host_list_assignments(arena, lists_whole_loopback(policy));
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

static const struct setting *new_setting(struct arena *arena, const struct layer *layer,
                                         enum setting_key key, const char *value)
{
    struct setting *setting = ARENA_NEW(arena, struct setting);
    *setting = (struct setting){key,   PLATFORM_ANY, key == SETTING_RO ? "ro" : "env",
                                value, NOWHERE,      layer};
    return setting;
}

static void pass(struct arena *arena, const struct layer *layer, const char *name, unsigned flags,
                 struct policy *policy)
{
    LIST_PUSH(arena, &policy->environment,
              (struct variable_rule){TIER_FOR_NETWORK, BLOB_ENV_PASS, name,
                                     .origin = new_setting(arena, layer, SETTING_ENV, name),
                                     .pass_flags = flags});
}

/* A variable whose file is not granted would break what works without it. So one that is not set
 * here is not passed, unless the blob is to be linked elsewhere, which then decides. */
static void pass_certificates(struct host *host, const struct layer *layer, struct policy *policy)
{
    for (const char *const *name = network_certificate_variables; *name; name++) {
        if (!policy->request->portable && (policy->portable || !host_variable(host, *name)))
            continue;
        pass(host->arena, layer, *name, policy->request->portable ? BLOB_ENV_IF_SET : 0, policy);
        LIST_PUSH(
            host->arena, &policy->entries,
            new_setting(host->arena, layer, SETTING_RO, text_concat(host->arena, "?$", *name)));
    }
}

void merge_network_variables(struct host *host, struct policy *policy)
{
    bool is_direct = policy->reach == BLOB_NETWORK_FULL || policy->reach == BLOB_NETWORK_PORTS;
    if (policy->reach == BLOB_NETWORK_PORTS || policy->hosts.count)
        add_assignments(host->arena, policy);
    /* A bubble's own file says what it gets. */
    if (policy->request->bubble.file || !(is_direct || policy->hosts.count))
        return;
    const struct layer *layer = layer_new(host->arena, LAYER_BUILT_IN, "network settings", "");
    pass_certificates(host, layer, policy);
    for (size_t i = 0; is_direct && i < COUNT_OF(proxy_names); i++)
        pass(host->arena, layer, proxy_names[i], BLOB_ENV_NO_PASSWORD, policy);
    for (size_t i = 0; is_direct && i < COUNT_OF(exception_names); i++)
        pass(host->arena, layer, exception_names[i], 0, policy);
    if (is_direct)
        pass(host->arena, layer, "NODE_USE_ENV_PROXY", 0, policy);
}
