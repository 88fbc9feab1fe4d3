/* Seccomp's user notification, by which the keeper answers the command's calls to socket. Only the
 * arguments in registers decide, so the command cannot change them after the look. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct socket_request {
    uint64_t id;
    int family, type, protocol;
};

/* On top of the blob's filter, which has checked the architecture. Returns the listener, or -1. */
int socket_requests_install_filter(bool may_listen);
/* False if the caller has gone. */
bool socket_requests_take(int listener, struct socket_request *request);
/* With a copy of `made`, or if that is -1 with `error`. */
void socket_requests_answer(int listener, const struct socket_request *request, int made,
                            int error);
