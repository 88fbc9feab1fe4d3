/* Starts and stops bulle-proxy. It gets the blob, and one end of a socket pair as its only kept
 * descriptor. It writes a byte there once it is confined, and is then sent its listening socket. */
#pragma once

#include "stub/exec/launch.h"

#include <sys/socket.h>
#include <sys/types.h>

enum { PROXY_MOST_CONNECTIONS = 2048 };

union descriptor_message {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

struct proxy {
    pid_t process; /* 0 if there is none */
    int link;      /* it exits when this closes */
};

/* Before the network namespace is entered. */
void proxy_start(struct launch *launch, struct proxy *proxy);
/* Inside it: makes the listening socket, and hands it over. */
void proxy_listen(const struct proxy *proxy);
void proxy_stop(const struct proxy *proxy);
