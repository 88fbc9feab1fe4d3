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
    static const uint8_t mapped[12] = {[10] = 0xFF, [11] = 0xFF},
                         translated[12] = {0, 0x64, 0xFF, 0x9B};
    const uint8_t *bytes = address->bytes;
    const uint8_t *inner = !memcmp(bytes, mapped, 12) || !memcmp(bytes, translated, 12) ? bytes + 12
                           : is_in_any(&six_to_four, 1, bytes)                          ? bytes + 2
                                                                                        : NULL;
    if (inner)
        return is_in_any(special, sizeof special / sizeof *special, inner);
    return !is_in_any(&global, 1, bytes) || is_in_any(&teredo, 1, bytes);
}

static bool names(const struct blob_record *record, const char *host,
                  const struct ip_address *address)
{
    struct ip_address listed;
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

long hosts_find(const struct blob *blob, const char *host, unsigned port)
{
    struct ip_address address;
    return find(blob, host, hosts_parse_address(host, &address) ? &address : NULL, port);
}

bool hosts_may_reach(const struct blob *blob, const struct ip_address *address, unsigned port)
{
    return !hosts_is_special(address) || find(blob, "", address, port) >= 0;
}
