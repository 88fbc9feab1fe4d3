/* The only way out of a private network: an HTTP and CONNECT proxy that stays on the host's network
 * and listens on the sandbox's. It reads hostile input, so it is confined too. */
#pragma once

#include "stub/launch.h"

#include <sys/types.h>

struct proxy {
    pid_t process; /* 0 if there is none */
    int link;      /* it exits when this closes */
};

/* proxy.c: before the network namespace is entered. */
void proxy_start(struct launch *launch, struct proxy *proxy);
/* Inside it: makes the listening socket, and hands it over. */
void proxy_listen(const struct proxy *proxy);
void proxy_stop(const struct proxy *proxy);

/* connection.c: serves one client, on a thread of its own. */
void connection_serve(const struct blob *blob, int client);
/* relay.c: moves bytes both ways until both have ended. */
void relay(int client, int server);
