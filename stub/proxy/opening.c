#include "stub/proxy/opening.h"

/* From RFC 8446, RFC 6066 and RFC 7301. */
enum { RECORD_HANDSHAKE = 22, MAJOR_VERSION = 3, HANDSHAKE_CLIENT_HELLO = 1, RANDOM_SIZE = 32 };
enum { EXTENSION_SERVER_NAME = 0, EXTENSION_PROTOCOLS = 16, NAME_IS_HOST = 0 };

/* Reading past the end gives nothing, and leaves nothing. */
static struct span take(struct span *bytes, size_t size)
{
    struct span taken = {bytes->at, size <= bytes->size ? size : 0};
    *bytes = span_after(*bytes, size <= bytes->size ? size : bytes->size);
    return taken;
}

static size_t take_number(struct span *bytes, size_t size)
{
    size_t number = 0;
    struct span digits = take(bytes, size);
    for (size_t i = 0; i < digits.size; i++)
        number = number << 8 | (uint8_t)digits.at[i];
    return number;
}

static struct span take_vector(struct span *bytes, size_t prefix_size)
{
    return take(bytes, take_number(bytes, prefix_size));
}

static void read_server_name(struct span extension, struct opening *opening)
{
    struct endpoint named;
    struct span names = take_vector(&extension, 2);
    if (take_number(&names, 1) == NAME_IS_HOST &&
        http_read_endpoint(take_vector(&names, 2), &named))
        memcpy(opening->host, named.host, HOST_SIZE);
}

static bool lists_http_1(struct span extension)
{
    for (struct span names = take_vector(&extension, 2); names.size;)
        if (span_starts_with(take_vector(&names, 1), "http/1."))
            return true;
    return false;
}

/* A hello that goes on in a second record is read as one with no extensions. */
static void read_hello(struct span record, struct opening *opening)
{
    if (take_number(&record, 1) != HANDSHAKE_CLIENT_HELLO)
        return;
    struct span hello = take_vector(&record, 3);
    take(&hello, 2 + RANDOM_SIZE);
    take_vector(&hello, 1); /* the session */
    take_vector(&hello, 2); /* cipher suites */
    take_vector(&hello, 1); /* compression methods */
    for (struct span extensions = take_vector(&hello, 2); extensions.size;) {
        size_t type = take_number(&extensions, 2);
        struct span extension = take_vector(&extensions, 2);
        if (type == EXTENSION_SERVER_NAME)
            read_server_name(extension, opening);
        else if (type == EXTENSION_PROTOCOLS)
            opening->excludes_http_1 = !lists_http_1(extension);
    }
}

static struct opening read_tls(struct span bytes)
{
    struct opening opening = {.protocol = PROTOCOL_TLS};
    if (bytes.size > 1 && bytes.at[1] != MAJOR_VERSION)
        return (struct opening){.protocol = PROTOCOL_OTHER};
    take(&bytes, 3);
    if (bytes.size < 2 || take_number(&(struct span){bytes.at, 2}, 2) > bytes.size - 2)
        return (struct opening){PROTOCOL_TLS, .is_incomplete = true};
    read_hello(take_vector(&bytes, 2), &opening);
    return opening;
}

static struct opening read_http(struct span bytes)
{
    struct opening opening = {.protocol = PROTOCOL_HTTP};
    struct request_head request;
    struct span block = {bytes.at, http_block_size(bytes)};
    /* HTTP/2 without TLS begins as a request would. */
    if (span_starts_with(bytes, "PRI * HTTP/2"))
        return (struct opening){.protocol = PROTOCOL_OTHER};
    opening.is_incomplete = !block.size;
    if (http_read_request(block, &request)) {
        memcpy(opening.host, request.host_field.host, HOST_SIZE);
        opening.is_websocket = request.head.is_websocket;
    }
    return opening;
}

struct opening opening_read(struct span bytes)
{
    if (bytes.size && bytes.at[0] == RECORD_HANDSHAKE)
        return read_tls(bytes);
    enum guess guess = http_begins_request(bytes);
    if (guess == GUESS_YES)
        return read_http(bytes);
    return (struct opening){PROTOCOL_OTHER, .is_incomplete = guess == GUESS_NEEDS_MORE};
}
