/* No rule reads past a line feed, and each lexer is given text that ends with one. */
#include "stub/proxy/http.h"

#include <stdlib.h>

/*!re2c
    re2c:define:YYCTYPE = uint8_t;
    re2c:define:YYCURSOR = cursor;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;
    re2c:tags = 1;
    re2c:tags:expression = "tags.@@";

    end = "\r\n";
    blank = [ \t];
    token = [A-Za-z0-9!#$%&'*+.^_`|~-]+;
    visible = [\x21-\x7E\x80-\xFF];
    text = visible | blank;
    label = [A-Za-z0-9_] [A-Za-z0-9_-]*;
    port = ":" [1-9] [0-9]{0,4};
    method = [A-Z] [A-Z_-]*;
    authority = (visible \ [/?])+;
    version = "HTTP/1." [01];
    quoted = ["] (text \ ["\\] | "\\" text)* ["];
    extension = blank* ";" blank* token (blank* "=" blank* (token | quoted))?;
*/

struct tags {
    /*!stags:re2c format = "const uint8_t *@@;"; */
};

enum { LONGEST_SIZE_DIGITS = 18, LONGEST_METHOD = 32 };

size_t http_line_size(struct span text)
{
    const char *end = span_find(text, span_of("\n"));
    return end ? (size_t)(end + 1 - text.at) : 0;
}

size_t http_block_size(struct span text)
{
    for (size_t size = 0, line; (line = http_line_size(span_after(text, size)));) {
        size += line;
        if (line <= strlen("\r\n") || text.at[size - 2] != '\r')
            return size;
    }
    return 0;
}

static bool ends_with_line(struct span text)
{
    return text.size && text.at[text.size - 1] == '\n';
}

static bool take_endpoint(struct span host, const uint8_t *port, struct endpoint *endpoint)
{
    if (host.size >= HOST_SIZE)
        return false;
    for (size_t i = 0; i < host.size; i++)
        endpoint->host[i] = (char)(host.at[i] >= 'A' && host.at[i] <= 'Z' ? host.at[i] - 'A' + 'a' : host.at[i]);
    endpoint->port = *port == ':' ? (unsigned)strtoul((const char *)port + 1, NULL, 10) : 0;
    return endpoint->port <= UINT16_MAX;
}

bool http_read_endpoint(struct span text, struct endpoint *endpoint)
{
    uint8_t line[HOST_SIZE + sizeof "[]:65535\n"];
    const uint8_t *cursor = line, *marker, *last, *number;
    struct tags tags = {0};
    *endpoint = (struct endpoint){0};
    if (!text.size || text.size >= sizeof line || http_line_size(text))
        return false;
    memcpy(line, text.at, text.size);
    line[text.size] = '\n';
    /*!re2c
        "[" [0-9A-Fa-f.]* ":" [0-9A-Fa-f:.]+ @last "]" @number port? "\n" {
            return take_endpoint(span_between(line + 1, last), number, endpoint);
        }
        label ("." label)* "."? @number port? "\n" {
            return take_endpoint(span_between(line, number - (number[-1] == '.')), number, endpoint);
        }
        * { return false; }
    */
}

bool http_next_field(struct span *fields, struct field *field)
{
    const uint8_t *cursor = (const uint8_t *)fields->at, *marker, *colon;
    struct tags tags = {0};
    if (!ends_with_line(*fields))
        return false;
    /*!re2c
        token @colon ":" text* end {
            const uint8_t *first = colon + 1, *last = cursor - strlen("\r\n");
            while (first < last && (*first == ' ' || *first == '\t'))
                first++;
            while (first < last && (last[-1] == ' ' || last[-1] == '\t'))
                last--;
            *field = (struct field){span_between(fields->at, colon), span_between(first, last), span_between(fields->at, cursor)};
            *fields = span_after(*fields, field->line.size);
            return true;
        }
        * { return false; }
    */
}

static bool read_body_size(struct span digits, struct head *head)
{
    for (size_t i = 0; i < digits.size; i++) {
        if (digits.at[i] < '0' || digits.at[i] > '9' || i == LONGEST_SIZE_DIGITS)
            return false;
        head->body_size = head->body_size * 10 + (uint64_t)(digits.at[i] - '0');
    }
    return digits.size > 0;
}

/* A body's end is declared once at most, and chunked is the only transfer coding. */
static bool read_framing(const struct field *field, struct head *head)
{
    bool is_sized = span_is(field->name, "content-length");
    if (!is_sized && !span_is(field->name, "transfer-encoding"))
        return true;
    if (head->framing != BODY_UNDECLARED)
        return false;
    head->framing = is_sized ? BODY_SIZED : BODY_CHUNKED;
    return is_sized ? read_body_size(field->value, head) : span_is(field->value, "chunked") && !head->is_version_1_0;
}

/* The next hop would remove a field that Connection lists, and one after it read another message. */
static bool has_framing_removed(const struct field *field)
{
    return span_is(field->name, "connection") &&
           (span_contains(field->value, "content-length") || span_contains(field->value, "transfer-encoding") ||
            span_contains(field->value, "host"));
}

static bool read_fields(struct span rest, struct head *head)
{
    const char *start = rest.at;
    for (struct field field; http_next_field(&rest, &field);) {
        if (!read_framing(&field, head))
            return false;
        head->has_upgrade |= span_is(field.name, "upgrade");
        head->is_websocket |= span_is(field.name, "upgrade") && span_is(field.value, "websocket");
    }
    head->fields = span_between(start, rest.at);
    return span_is(rest, "\r\n");
}

static bool read_request_fields(struct request_head *request)
{
    struct span fields = request->head.fields;
    for (struct field field; http_next_field(&fields, &field);)
        if (has_framing_removed(&field) ||
            (span_is(field.name, "host") &&
             (*request->host_field.host || !http_read_endpoint(field.value, &request->host_field))))
            return false;
    return true;
}

static bool is_connect(const struct request_head *request)
{
    return span_is(request->method, "CONNECT");
}

static bool read_request_line(struct span block, struct request_head *request)
{
    const uint8_t *cursor = (const uint8_t *)block.at, *marker, *space, *first, *path, *last;
    struct tags tags = {0};
    /*!re2c
        method @space " " @path ("/" visible* | "*") @last " " version end {
            request->method = span_between(block.at, space);
            request->path = span_between(path, last);
            return !is_connect(request);
        }
        method @space " " 'http' 's'? "://" @first authority @path ([/?] visible*)? @last " " version end {
            request->method = span_between(block.at, space);
            request->form = first - space == sizeof "http://" ? TARGET_HTTP_URL : TARGET_HTTPS_URL;
            request->authority = span_between(first, path);
            request->path = span_between(path, last);
            return !is_connect(request) && http_read_endpoint(request->authority, &request->target);
        }
        "CONNECT" @space " " authority @last " " version end {
            request->method = span_between(block.at, space);
            request->form = TARGET_TUNNEL;
            request->authority = span_between(space + 1, last);
            return http_read_endpoint(request->authority, &request->target) && request->target.port;
        }
        * { return false; }
    */
}

bool http_read_request(struct span block, struct request_head *request)
{
    *request = (struct request_head){0};
    if (!ends_with_line(block) || !read_request_line(block, request))
        return false;
    size_t line = http_line_size(block);
    request->head.is_version_1_0 = block.at[line - strlen("0\r\n")] == '0';
    return read_fields(span_after(block, line), &request->head) && read_request_fields(request);
}

bool http_read_status(struct span block, struct response_head *response)
{
    const uint8_t *cursor = (const uint8_t *)block.at, *marker, *status;
    struct tags tags = {0};
    *response = (struct response_head){0};
    if (!ends_with_line(block))
        return false;
    /*!re2c
        version " " @status [1-9] [0-9]{2} (" " text*)? end {
            response->status = (unsigned)strtoul((const char *)status, NULL, 10);
            response->status_line = span_between(block.at, cursor);
            response->head.is_version_1_0 = span_starts_with(block, "HTTP/1.0");
            return true;
        }
        * { return false; }
    */
}

bool http_read_response(struct span block, struct response_head *response)
{
    return http_read_status(block, response) && read_fields(span_after(block, response->status_line.size), &response->head);
}

bool http_are_trailers(struct span block)
{
    struct request_head trailers = {0};
    return read_fields(block, &trailers.head) && read_request_fields(&trailers) &&
           trailers.head.framing == BODY_UNDECLARED && !*trailers.host_field.host;
}

bool http_read_chunk_size(struct span line, uint64_t *size)
{
    const uint8_t *cursor = (const uint8_t *)line.at, *marker;
    if (!ends_with_line(line))
        return false;
    /*!re2c
        "0"* [0-9A-Fa-f]{1,15} extension* blank* end {
            *size = strtoull(line.at, NULL, 16);
            return true;
        }
        * { return false; }
    */
}

enum guess http_begins_request(struct span text)
{
    uint8_t start[LONGEST_METHOD + sizeof " https://"] = {0};
    const uint8_t *cursor = start, *marker;
    memcpy(start, text.at, text.size < sizeof start ? text.size : sizeof start - 1);
    /*!re2c
        method " " ([/*] | 'http' 's'? "://") { return GUESS_YES; }
        (method (" " [hH]? [tT]{0,2} [pP]? [sS]? ":"? "/"?)?)? "\x00" {
            return (size_t)(cursor - 1 - start) == text.size ? GUESS_NEEDS_MORE : GUESS_NO;
        }
        * { return GUESS_NO; }
    */
}
