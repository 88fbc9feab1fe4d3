/* What the first bytes of a client say about its protocol, and about the host that it wants. It has
 * no effects, so that it can be fuzzed. */
#pragma once

#include "stub/proxy/http.h"

/* A whole TLS record. */
enum { OPENING_LARGEST = 5 + 16384 };

enum protocol { PROTOCOL_OTHER, PROTOCOL_TLS, PROTOCOL_HTTP };

struct opening {
    enum protocol protocol;
    char host[HOST_SIZE]; /* from TLS's server name or the Host field, or "" */
    bool excludes_http_1; /* TLS: it lists its protocols, as gRPC does, and HTTP/1.1 is not one */
    bool is_websocket;
    bool is_incomplete; /* more bytes could change the answer */
};

struct opening opening_read(struct span bytes);
