/* Only the strict form is accepted, so that we and the server cannot read one head in two ways. */
#include "stub/proxy/request.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/*!re2c
    re2c:define:YYCTYPE = uint8_t;
    re2c:define:YYCURSOR = reader->cursor;
    re2c:define:YYMARKER = reader->marker;
    re2c:yyfill:enable = 0;
    re2c:sentinel = 0;

    end = "\r\n";
    token = [A-Za-z0-9!#$%&'*+.^_`|~-]+;
    rest = [^\x00\r\n]* end;
    label = [A-Za-z0-9_] [A-Za-z0-9_-]*;
    visible = [\x21-\x7E\x80-\xFF];
*/

struct reader {
    const uint8_t *token, *cursor, *marker;
    struct proxy_request *request;
    char *forward;
};

static bool add(struct reader *reader, const void *bytes, size_t size)
{
    size_t *used = &reader->request->forward_size;
    if (size > REQUEST_FORWARD_SIZE - *used)
        return false;
    memcpy(reader->forward + *used, bytes, size);
    *used += size;
    return true;
}

static bool add_text(struct reader *reader, const char *text)
{
    return add(reader, text, strlen(text));
}

static bool add_token(struct reader *reader, size_t back)
{
    return add(reader, reader->token, (size_t)(reader->cursor - reader->token) - back);
}

static bool read_method(struct reader *reader)
{
    reader->token = reader->cursor;
    /*!re2c
        "CONNECT " 'http://' { return false; }
        "CONNECT " { return reader->request->tunnel = true; }
        [A-Z]+ " " 'http://' { return add_token(reader, strlen("http://")); }
        * { return false; }
    */
}

static bool take_host(struct reader *reader, size_t front, size_t back)
{
    size_t size = (size_t)(reader->cursor - reader->token) - front - back;
    for (size_t i = 0; i < size && size < REQUEST_HOST_SIZE; i++) {
        uint8_t letter = reader->token[front + i];
        reader->request->host[i] = (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
    }
    return size < REQUEST_HOST_SIZE;
}

static bool read_host(struct reader *reader)
{
    reader->token = reader->cursor;
    /*!re2c
        "[" [0-9A-Fa-f.]* ":" [0-9A-Fa-f:.]+ "]" { return take_host(reader, 1, 1); }
        label ("." label)* "."? { return take_host(reader, 0, reader->cursor[-1] == '.'); }
        * { return false; }
    */
}

static bool read_port(struct reader *reader)
{
    reader->token = reader->cursor;
    /*!re2c
        ":" [1-9] [0-9]{0,4} {
            reader->request->port = (unsigned)strtoul((const char *)reader->token + 1, NULL, 10);
            return reader->request->port <= UINT16_MAX;
        }
        * {
            reader->cursor = reader->token;
            reader->request->port = 80;
            return !reader->request->tunnel;
        }
    */
}

static bool read_target(struct reader *reader)
{
    reader->token = reader->cursor;
    /*!re2c
        version = " HTTP/1." [01] end;
        "/" visible* version { return !reader->request->tunnel && add_token(reader, 0); }
        ("?" visible*)? version { return add_text(reader, "/") && add_token(reader, 0); }
        * { return false; }
    */
}

/* One request a connection, since the next could be for another host. */
static bool read_headers(struct reader *reader)
{
    for (;;) {
        reader->token = reader->cursor;
        /*!re2c
            ('host' | 'connection' | 'keep-alive' | 'proxy-' token) ":" rest { continue; }
            token ":" rest { if (add_token(reader, 0)) continue; return false; }
            end { return add_text(reader, "Connection: close\r\n\r\n"); }
            * { return false; }
        */
    }
}

bool request_read(const char *head, struct proxy_request *request, char forward[REQUEST_FORWARD_SIZE])
{
    struct reader reader = {.cursor = (const uint8_t *)head, .request = request, .forward = forward};
    *request = (struct proxy_request){0};
    if (!read_method(&reader))
        return false;
    const uint8_t *authority = reader.cursor;
    if (!read_host(&reader) || !read_port(&reader))
        return false;
    size_t size = (size_t)(reader.cursor - authority);
    return read_target(&reader) && add_text(&reader, "Host: ") && add(&reader, authority, size) && add_text(&reader, "\r\n") &&
           read_headers(&reader);
}
