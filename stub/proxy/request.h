/* Reads the head of a request to the proxy. It has no effects, so that it can be fuzzed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    REQUEST_LARGEST = 16384,
    REQUEST_HOST_SIZE = 256,
    REQUEST_FORWARD_SIZE = REQUEST_LARGEST + 512
};

struct proxy_request {
    char host[REQUEST_HOST_SIZE]; /* in lower case, without brackets or a last dot */
    unsigned port;
    bool tunnel;
    size_t forward_size;
};

/* `head` ends with its empty line, and has a NUL after that. For a plain request, `forward` gets
 * the head to send to the server. */
bool request_read(const char *head, struct proxy_request *request,
                  char forward[REQUEST_FORWARD_SIZE]);
