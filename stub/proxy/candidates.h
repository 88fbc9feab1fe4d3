/* Connects to whichever of a host's addresses answers first, much as RFC 8305 has it. The command
 * cannot, since it sees only one, and on many networks IPv6 leads nowhere. */
#pragma once

#include <netdb.h>
#include <stddef.h>

enum { MOST_CANDIDATES = 32 };

struct candidates {
    const struct addrinfo *items[MOST_CANDIDATES];
    size_t count;
};

/* In the order of preference. One too many is left out. */
void candidates_add(struct candidates *candidates, const struct addrinfo *address);
/* Returns a socket that has been through blocking_prepare, or -1. */
int candidates_connect(const struct candidates *candidates);
