#include "stub/proxy/heads.h"

#include "stub/blob/format.h"

void heads_spell_endpoint(const struct endpoint *endpoint, char out[ENDPOINT_TEXT_SIZE])
{
    format(out, ENDPOINT_TEXT_SIZE, strchr(endpoint->host, ':') ? "[%s]:%u" : "%s:%u",
           endpoint->host, endpoint->port);
}

static bool is_server(const struct destination *destination, const struct endpoint *named)
{
    return (!named->port || named->port == destination->server.port) &&
           !strcmp(named->host, destination->server.host);
}

bool heads_ask_for_another_server(const struct destination *destination,
                                  const struct request_head *request)
{
    const struct endpoint *named =
        request->form == TARGET_PATH ? &request->host_field : &request->target;
    return *named->host && !is_server(destination, named);
}

/* A company's proxy goes by the URL, so that is made from the server that was checked. */
static void write_request_line(const struct destination *destination,
                               const struct request_head *request, struct queue *out)
{
    queue_add(out, request->method);
    queue_add_text(out, " ");
    if (destination->proxy_fields) {
        char server[ENDPOINT_TEXT_SIZE];
        heads_spell_endpoint(&destination->server, server);
        if (destination->server.port == HTTP_PORT)
            *strrchr(server, ':') = '\0';
        queue_add_text(out, "http://");
        queue_add_text(out, server);
    }
    bool is_asterisk = span_is(request->path, "*");
    if (!is_asterisk && !span_starts_with(request->path, "/"))
        queue_add_text(out, "/");
    if (!is_asterisk || !destination->proxy_fields)
        queue_add(out, request->path);
    queue_add_text(out, request->head.is_version_1_0 ? " HTTP/1.0\r\n" : " HTTP/1.1\r\n");
}

static bool is_about_connection(struct span name)
{
    return span_is(name, "connection") || span_is(name, "keep-alive");
}

static bool is_left_out(const struct destination *destination, const struct request_head *request,
                        struct span name)
{
    return span_starts_with(name, "proxy-") ||
           (span_is(name, "host") && request->form != TARGET_PATH) ||
           (span_is(name, "upgrade") && destination->proxy_fields) ||
           (is_about_connection(name) && destination->takes_one_request);
}

/* NULL if the request may carry values. */
static const char *reason_to_withhold(const struct destination *destination,
                                      const struct request_head *request)
{
    if (!is_server(destination, &request->host_field) ||
        heads_ask_for_another_server(destination, request))
        return "the request named another host, or none";
    /* TRACK is Microsoft's name for it. */
    if (span_is(request->method, "TRACE") || span_is(request->method, "TRACK"))
        return "the answer to TRACE repeats the request";
    return destination->why_no_values;
}

/* Returns whether it got a value. */
static bool write_field(const struct destination *destination, const struct request_head *request,
                        const struct field *field, struct queue *out, char note[NOTE_SIZE])
{
    const struct secret *secret =
        destination->secrets ? credentials_find(destination->secrets, field) : NULL;
    const char *reason = secret ? reason_to_withhold(destination, request) : NULL;
    if (secret && !reason &&
        credentials_write_field(destination->secrets, &destination->server, field, out))
        return true;
    queue_add(out, field->line);
    if (secret)
        format(note, NOTE_SIZE, "%s got the placeholder of %s and not its value, because %s",
               destination->server.host, secret->name,
               reason ? reason
               : credentials_belong_in(field->name)
                   ? "that secret is for another host or port"
                   : "it was in a header that is not for credentials; see bulle-network(7)");
    return false;
}

/* A compressed answer could not be searched for the value. */
static void write_encodings(struct span fields, bool has_value, struct queue *out)
{
    if (has_value)
        queue_add_text(out, "Accept-Encoding: identity\r\n");
    for (struct field field; !has_value && http_next_field(&fields, &field);)
        if (span_is(field.name, "accept-encoding"))
            queue_add(out, field.line);
}

void heads_write_request(const struct destination *destination, const struct request_head *request,
                         struct queue *out, char note[NOTE_SIZE])
{
    bool has_value = false;
    struct span fields = request->head.fields;
    write_request_line(destination, request, out);
    if (request->form != TARGET_PATH) {
        queue_add_text(out, "Host: ");
        queue_add(out, request->authority);
        queue_add_text(out, "\r\n");
    }
    for (struct field field; http_next_field(&fields, &field);)
        if (!is_left_out(destination, request, field.name) &&
            !span_is(field.name, "accept-encoding"))
            has_value |= write_field(destination, request, &field, out, note);
    write_encodings(request->head.fields, has_value, out);
    if (destination->proxy_fields)
        queue_add_text(out, destination->proxy_fields);
    if (destination->takes_one_request)
        queue_add_text(out, request->head.has_upgrade && !destination->proxy_fields
                                ? "Connection: Upgrade\r\n"
                                : "Connection: close\r\n");
    queue_add_text(out, "\r\n");
}

void heads_write_response(const struct response_head *response, bool is_last, struct queue *out)
{
    struct span fields = response->head.fields;
    queue_add(out, response->status_line);
    for (struct field field; http_next_field(&fields, &field);)
        if (!is_last || !is_about_connection(field.name))
            queue_add(out, field.line);
    queue_add_text(out, is_last ? "Connection: close\r\n\r\n" : "\r\n");
}

void heads_write_answer(const char *status, const char *message, struct queue *out)
{
    char text[2 * NOTE_SIZE];
    format(text, sizeof text,
           "HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %u\r\nConnection: "
           "close\r\n\r\nbulle: %s\n",
           status, (unsigned)(strlen(message) + strlen("bulle: \n")), message);
    queue_add_text(out, text);
}
