#include "stub/blob/hosts.h"

#include <arpa/inet.h>
#include <string.h>

struct range {
    uint8_t start[4], bits;
};

bool hosts_parse_address(const char *text, struct ip_address *address)
{
    *address = (struct ip_address){.bytes = {[10] = 0xFF, [11] = 0xFF}};
    return strchr(text, ':') ? inet_pton(AF_INET6, text, address->bytes) == 1
                             : inet_pton(AF_INET, text, address->bytes + 12) == 1;
}

bool hosts_is_ipv4(const struct ip_address *address)
{
    static const uint8_t mapped[12] = {[10] = 0xFF, [11] = 0xFF};
    return !memcmp(address->bytes, mapped, sizeof mapped);
}

void hosts_format_address(const struct ip_address *address, char text[HOSTS_ADDRESS_TEXT_SIZE])
{
    bool is_ipv4 = hosts_is_ipv4(address);
    inet_ntop(is_ipv4 ? AF_INET : AF_INET6, address->bytes + (is_ipv4 ? 12 : 0), text,
              HOSTS_ADDRESS_TEXT_SIZE);
}

bool hosts_is_loopback(const struct ip_address *address)
{
    static const uint8_t four[13] = {[10] = 0xFF, [11] = 0xFF, [12] = 127}, six[16] = {[15] = 1};
    return !memcmp(address->bytes, four, sizeof four) || !memcmp(address->bytes, six, sizeof six);
}

static bool is_in_any(const struct range *ranges, size_t count, const uint8_t *bytes)
{
    for (const struct range *range = ranges; range < ranges + count; range++) {
        uint32_t difference = 0;
        for (size_t i = 0; i < 4; i++)
            difference = difference << 8 | (uint32_t)(bytes[i] ^ range->start[i]);
        if (difference >> (32 - range->bits) == 0)
            return true;
    }
    return false;
}

bool hosts_is_special(const struct ip_address *address)
{
    static const struct range special[] = {
        {{0}, 8},
        {{10}, 8},
        {{100, 64}, 10},
        {{127}, 8},
        {{169, 254}, 16},
        {{172, 16}, 12},
        {{192, 0, 0}, 24},
        {{192, 168}, 16},
        {{198, 18}, 15},
        {{224}, 3},
        /* Azure's host agent, which has a public number. */
        {{168, 63, 129, 16}, 32},
    };
    static const struct range global = {{0x20}, 3}, six_to_four = {{0x20, 0x02}, 16},
                              teredo = {{0x20, 0x01, 0, 0}, 32};
    static const uint8_t translated[12] = {0, 0x64, 0xFF, 0x9B};
    const uint8_t *bytes = address->bytes;
    const uint8_t *inner = hosts_is_ipv4(address) || !memcmp(bytes, translated, 12) ? bytes + 12
                           : is_in_any(&six_to_four, 1, bytes)                      ? bytes + 2
                                                                                    : NULL;
    if (inner)
        return is_in_any(special, sizeof special / sizeof *special, inner);
    return !is_in_any(&global, 1, bytes) || is_in_any(&teredo, 1, bytes);
}

static bool names(const struct blob_record *record, const char *host,
                  const struct ip_address *address)
{
    struct ip_address listed;
    if (record->kind == BLOB_HOST_ANY_PUBLIC)
        return !address || !hosts_is_special(address);
    if (address)
        return record->kind == BLOB_HOST_EXACT && hosts_parse_address(record->data, &listed) &&
               !memcmp(&listed, address, sizeof listed);
    size_t size = strlen(host);
    if (record->kind == BLOB_HOST_EXACT)
        return !strcmp(record->data, host);
    return size > record->size + 1 && host[size - record->size - 1] == '.' &&
           !strcmp(host + size - record->size, record->data);
}

static long find(const struct blob *blob, const char *host, const struct ip_address *address,
                 unsigned port)
{
    struct blob_span span = blob->sections[BLOB_HOSTS];
    struct blob_record record;
    for (long index = 0; blob_next(&span, &record); index++)
        if ((!record.value || record.value == port) && names(&record, host, address))
            return index;
    return -1;
}

bool hosts_record_names(const struct blob_record *record, const char *host)
{
    struct ip_address address;
    return names(record, host, hosts_parse_address(host, &address) ? &address : NULL);
}

bool hosts_is_listed(const struct blob *blob, const char *host)
{
    BLOB_EACH (record, blob, BLOB_HOSTS)
        if (hosts_record_names(&record, host))
            return true;
    return false;
}

long hosts_find(const struct blob *blob, const char *host, unsigned port)
{
    struct ip_address address;
    return find(blob, host, hosts_parse_address(host, &address) ? &address : NULL, port);
}

bool hosts_may_reach(const struct blob *blob, const struct ip_address *address, unsigned port)
{
    return !hosts_is_special(address) || find(blob, "", address, port) >= 0;
}

/* Each port takes a listening socket, so a host that is listed with none gets these. No command
 * could bind them for a server of its own. */
static const uint16_t usual_ports[] = {22, 80, 443};

static bool is_usual_port(unsigned port)
{
    for (size_t i = 0; i < sizeof usual_ports / sizeof *usual_ports; i++)
        if (usual_ports[i] == port)
            return true;
    return false;
}

static bool is_for(const struct blob_record *record, const char *host)
{
    return host ? hosts_record_names(record, host) : record->kind == BLOB_HOST_ANY_PUBLIC;
}

void hosts_each_direct_port(const struct blob *blob, const char *host,
                            void (*visit)(unsigned port, void *context), void *context)
{
    uint8_t seen[(UINT16_MAX + 1) / 8] = {0};
    BLOB_EACH (record, blob, BLOB_HOSTS) {
        size_t count = record.value ? 1 : sizeof usual_ports / sizeof *usual_ports;
        for (size_t i = 0; i < count && is_for(&record, host); i++) {
            unsigned port = record.value ? (unsigned)record.value : usual_ports[i];
            if (!(seen[port / 8] & 1 << port % 8))
                visit(port, context);
            seen[port / 8] |= (uint8_t)(1 << port % 8);
        }
    }
}

bool hosts_is_direct_port(const struct blob *blob, const char *host, unsigned port)
{
    BLOB_EACH (record, blob, BLOB_HOSTS)
        if ((record.value ? record.value == port : is_usual_port(port)) && is_for(&record, host))
            return true;
    return false;
}

bool hosts_lists_every_host(const struct blob *blob)
{
    BLOB_EACH (host, blob, BLOB_HOSTS)
        if (host.kind == BLOB_HOST_ANY_PUBLIC)
            return true;
    return false;
}

bool hosts_has_secret(const struct blob *blob, const char *host, unsigned port)
{
    BLOB_EACH (secret, blob, BLOB_SECRETS)
        if (hosts_secret_applies(&secret, host, port))
            return true;
    return false;
}

bool hosts_may_listen_without_namespace(const struct blob *blob)
{
    return blob->counts[BLOB_PORTS] || blob_first(blob, BLOB_NETWORK).flags & BLOB_UNIX_SOCKETS;
}

struct blob_record hosts_of_secret(const struct blob_record *secret)
{
    const char *host = strchr(secret->data, '=') + 1;
    return (struct blob_record){secret->kind, .value = secret->value, .data = host,
                                .size = strlen(host)};
}

bool hosts_secret_applies(const struct blob_record *secret, const char *host, unsigned port)
{
    struct blob_record record = hosts_of_secret(secret);
    return (!record.value || record.value == port) && hosts_record_names(&record, host);
}
