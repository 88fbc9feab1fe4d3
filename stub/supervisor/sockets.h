/* Sockets by our own type of address. Each function returns -1, with errno set, if it fails. */
#pragma once

#include "stub/blob/hosts.h"

#define SOCKETS_IPV4(a, b, c, d) ((struct ip_address){{[10] = 0xFF, 0xFF, a, b, c, d}})
#define SOCKETS_LOOPBACK SOCKETS_IPV4(127, 0, 0, 1)
#define SOCKETS_IPV6_LOOPBACK ((struct ip_address){{[15] = 1}})
/* In a private network, listed names resolve to the addresses after this one, up to 198.19.255.254.
 * RFC 2544 keeps that range out of the internet. */
#define SOCKETS_BEFORE_STAND_INS SOCKETS_IPV4(198, 18, 0, 1)
enum { SOCKETS_STAND_IN_PREFIX = 15 };

/* Of the address's family. `type` is SOCK_STREAM or SOCK_DGRAM, with any flags. */
int sockets_create(const struct ip_address *address, int type);
/* A socket that does not block, bound to an address that only needs a route to the loopback. */
int sockets_listen(const struct ip_address *address, unsigned port, int type);
int sockets_connect(int handle, const struct ip_address *address, unsigned port);
/* Both return the port. */
int sockets_own_address(int handle, struct ip_address *address);
int sockets_peer_address(int handle, struct ip_address *address);
