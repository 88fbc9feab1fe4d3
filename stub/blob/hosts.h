/* Which hosts and addresses the proxy may connect to. The proxy and the audit both ask here. */
#pragma once

#include "stub/blob/blob.h"

/* IPv4 is held in its mapped form. */
struct ip_address {
    uint8_t bytes[16];
};

bool hosts_parse_address(const char *text, struct ip_address *address);
bool hosts_is_loopback(const struct ip_address *address);
/* Loopback, private, link-local, multicast and the like, also when embedded in IPv6. */
bool hosts_is_special(const struct ip_address *address);

/* The index of the record that allows a name or a literal address, or -1. */
long hosts_find(const struct blob *blob, const char *host, unsigned port);
/* Whether an allowed name may lead here. */
bool hosts_may_reach(const struct blob *blob, const struct ip_address *address, unsigned port);
