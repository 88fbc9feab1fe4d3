/* The one interface of a private network. */
#pragma once

#include "stub/blob/hosts.h"

/* A failure does not return. */
void loopback_raise(void);
/* `routing` is a NETLINK_ROUTE socket. Both return false, with errno set, if the kernel refuses. */
bool loopback_add_address(int routing, const struct ip_address *address, unsigned prefix);
/* Has a range of addresses delivered to the loopback, without giving it any of them. */
bool loopback_add_route(int routing, const struct ip_address *address, unsigned prefix);
