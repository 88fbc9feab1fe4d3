/* The grammar of HTTP/1 messages, after RFC 9112. Where that lets a recipient either repair a
 * message or reject it, it is rejected, so that we and the server cannot read it in two ways.
 * Nothing here has an effect, so that it can be fuzzed. */
#pragma once

#include "stub/proxy/span.h"

#include <stdint.h>

enum { HOST_SIZE = 256, HTTP_PORT = 80, HTTPS_PORT = 443 };

struct endpoint {
    char host[HOST_SIZE]; /* in lower case, without brackets or a last dot; "" if there is none */
    unsigned port;        /* 0 if none is given */
};

struct field {
    struct span name, value;
    struct span line; /* with its CRLF */
};

enum body_framing { BODY_UNDECLARED, BODY_SIZED, BODY_CHUNKED };

/* What requests and responses have in common. */
struct head {
    struct span fields; /* every line after the first, but not the empty one */
    bool is_version_1_0, has_upgrade, is_websocket;
    enum body_framing framing;
    uint64_t body_size;
};

enum target_form { TARGET_PATH, TARGET_HTTP_URL, TARGET_HTTPS_URL, TARGET_TUNNEL };

struct request_head {
    struct head head;
    struct span method;
    enum target_form form;
    struct span authority; /* as the target spells it, unless that is a path */
    struct span path;      /* with its query; in a URL it may lack its first slash */
    struct endpoint target, host_field;
};

struct response_head {
    struct head head;
    unsigned status;
    struct span status_line; /* with its CRLF */
};

/* The size of the first line, or 0 if it has not ended. */
size_t http_line_size(struct span text);
/* The size up to the end of the first empty line, or 0 if more must come. A line that lacks its CR
 * ends the block too, which the readers below then refuse. */
size_t http_block_size(struct span text);

/* Each takes a whole block, and the result points into it. */
bool http_read_request(struct span block, struct request_head *request);
bool http_read_response(struct span block, struct response_head *response);
bool http_are_trailers(struct span block);
/* Reads only the first line of a response. */
bool http_read_status(struct span block, struct response_head *response);
/* Takes the first of some fields that a reader has accepted. False at their end. */
bool http_next_field(struct span *fields, struct field *field);

/* Takes a whole line. */
bool http_read_chunk_size(struct span line, uint64_t *size);
/* "host", "host:port" or "[address]:port", and nothing else. */
bool http_read_endpoint(struct span text, struct endpoint *endpoint);

enum guess { GUESS_NO, GUESS_YES, GUESS_NEEDS_MORE };
/* Whether the first bytes of a connection begin a request, and not some other protocol. */
enum guess http_begins_request(struct span text);
