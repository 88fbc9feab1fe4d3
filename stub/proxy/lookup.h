/* Finds a server's addresses, in /etc/hosts and by DNS. */
#pragma once

#include "stub/blob/hosts.h"
#include "stub/proxy/http.h"

#include <netdb.h>

/* Once, before any thread. */
void lookup_start(void);
/* NULL if there are none. */
struct addrinfo *lookup(const struct endpoint *server);
/* The same, but it gives up soon. Behind a company's proxy, DNS may never answer. */
struct addrinfo *lookup_briefly(const struct endpoint *server);
struct ip_address lookup_address(const struct addrinfo *found);
void lookup_release(struct addrinfo *found);
