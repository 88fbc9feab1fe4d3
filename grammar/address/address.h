/* HOST[:PORT], where HOST is a name, "*." and a name, "*", an IPv4 address or a bracketed IPv6
 * one. */
#pragma once

#include "stub/system/containers/text.h"

struct address {
    const char *host; /* in lower case, without brackets, "*." or a last dot; "" for "*" */
    unsigned port;    /* 0 if there is none */
    bool wildcard;
};

bool address_parse(struct arena *arena, const char *text, struct address *address);
