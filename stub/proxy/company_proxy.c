/* No standard defines these variables. This follows curl, and Go where curl has no answer. */
#include "stub/proxy/company_proxy.h"

#include "stub/blob/hosts.h"
#include "stub/blob/places.h"

#include <ctype.h>
#include <stdlib.h>

enum { ADDRESS_BITS = 128, IPV4_BITS = 32 };

/* Returns the name of the first that is set and not empty. */
static const char *find_variable(char *const *environment, const char *const *names,
                                 const char **value)
{
    for (; *names; names++)
        if ((*value = places_variable(environment, *names)) && **value)
            return *names;
    *value = "";
    return NULL;
}

static struct span trim(struct span text)
{
    while (text.size && isspace((unsigned char)text.at[0]))
        text = span_after(text, 1);
    while (text.size && isspace((unsigned char)text.at[text.size - 1]))
        text.size--;
    return text;
}

static void decode_percents(struct span text, struct queue *out)
{
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.at[i];
        if (byte == '%' && i + 2 < text.size && isxdigit((unsigned char)text.at[i + 1]) &&
            isxdigit((unsigned char)text.at[i + 2])) {
            byte = (char)strtoul((char[]){text.at[i + 1], text.at[i + 2], '\0'}, NULL, 16);
            i += 2;
        }
        queue_add(out, (struct span){&byte, 1});
    }
}

static bool read_credentials(struct span text, struct company_proxy *proxy)
{
    struct queue decoded = {.bytes = proxy->credentials, .room = sizeof proxy->credentials - 1};
    struct queue fields = {.bytes = proxy->fields, .room = sizeof proxy->fields - 1};
    decode_percents(text, &decoded);
    if (!span_find(text, span_of(":")))
        queue_add_text(&decoded, ":");
    queue_add_text(&fields, "Proxy-Authorization: Basic ");
    queue_add_base64(&fields, queue_content(&decoded));
    queue_add_text(&fields, "\r\n");
    return !decoded.overflowed;
}

/* The credentials end at the last @, so that no part of a password is taken for the host, and shown
 * in a message. */
static const char *read_url(struct span url, struct company_proxy *proxy)
{
    if (span_starts_with(url, "http://"))
        url = span_after(url, strlen("http://"));
    else if (span_starts_with(url, "socks") && span_find(url, span_of("://")))
        return "it names a SOCKS proxy, and bulle can use only an http:// one";
    else if (span_find(url, span_of("://")))
        return "bulle can use only an http:// proxy, which carries HTTPS too";
    size_t start = url.size;
    while (start && url.at[start - 1] != '@')
        start--;
    if (start && !read_credentials((struct span){url.at, start - 1}, proxy))
        return "its user name and password are too long";
    url = span_after(url, start);
    const char *path = span_find(url, span_of("/"));
    if (!http_read_endpoint(path ? span_between(url.at, path) : url, &proxy->address))
        return "it is not of the form http://[USER:PASSWORD@]HOST[:PORT]";
    proxy->address.port = proxy->address.port ? proxy->address.port : HTTP_PORT;
    return NULL;
}

static void read_proxy(char *const *environment, const char *lower, const char *upper,
                       struct company_proxy *proxy)
{
    const char *url, *const names[] = {lower, upper, "all_proxy", "ALL_PROXY", NULL};
    if ((proxy->variable = find_variable(environment, names, &url)))
        proxy->problem = read_url(trim(span_of(url)), proxy);
}

void company_proxy_read(char *const *environment, struct company_proxies *proxies)
{
    *proxies = (struct company_proxies){0};
    read_proxy(environment, "http_proxy", "HTTP_PROXY", &proxies->for_http);
    read_proxy(environment, "https_proxy", "HTTPS_PROXY", &proxies->for_rest);
    find_variable(environment, (const char *const[]){"no_proxy", "NO_PROXY", NULL},
                  &proxies->exceptions);
}

/* `range` is an address, with or without "/bits". */
static bool is_in_range(struct span range, const struct ip_address *address)
{
    char text[HOST_SIZE] = {0}, *end = "";
    struct ip_address first;
    memcpy(text, range.at, range.size < sizeof text ? range.size : 0);
    char *slash = strchr(text, '/');
    unsigned long bits = slash ? strtoul(slash + 1, &end, 10) : ADDRESS_BITS;
    if (slash) {
        *slash = '\0';
        bits += strchr(text, ':') ? 0 : ADDRESS_BITS - IPV4_BITS;
    }
    if (*end || (slash && end == slash + 1) || bits > ADDRESS_BITS ||
        !hosts_parse_address(text, &first))
        return false;
    for (unsigned bit = 0; bit < bits; bit++)
        if ((first.bytes[bit / 8] ^ address->bytes[bit / 8]) & 0x80 >> bit % 8)
            return false;
    return true;
}

static bool is_in_domain(const char *host, const char *domain)
{
    size_t extra = strlen(host) - strlen(domain);
    return strlen(host) >= strlen(domain) && !strcmp(host + extra, domain) &&
           (!extra || host[extra - 1] == '.');
}

static bool is_excepted_by(struct span entry, const struct endpoint *server)
{
    struct endpoint named;
    struct ip_address address;
    bool is_address = hosts_parse_address(server->host, &address);
    if (span_is(entry, "*") || (is_address && is_in_range(entry, &address)))
        return true;
    entry = span_after(entry, span_starts_with(entry, "*.") ? 2 : span_starts_with(entry, "."));
    if (!http_read_endpoint(entry, &named) || (named.port && named.port != server->port))
        return false;
    return is_address ? is_in_range(span_of(named.host), &address)
                      : is_in_domain(server->host, named.host);
}

static bool is_excepted(const char *list, const struct endpoint *server)
{
    static const char separators[] = ", \t\r\n";
    for (size_t size; *(list += strspn(list, separators)); list += size)
        if (is_excepted_by((struct span){list, size = strcspn(list, separators)}, server))
            return true;
    return false;
}

const struct company_proxy *company_proxy_choose(const struct company_proxies *proxies,
                                                 const struct endpoint *server, bool is_plain_http)
{
    const struct company_proxy *proxy =
        is_plain_http || server->port == HTTP_PORT ? &proxies->for_http : &proxies->for_rest;
    bool is_direct = !proxy->variable || is_excepted("localhost,127.0.0.0/8,::1", server) ||
                     is_excepted(proxies->exceptions, server);
    return is_direct ? NULL : proxy;
}
