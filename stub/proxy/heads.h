/* Writes the heads that the proxy sends. */
#pragma once

#include "stub/proxy/credentials.h"

enum { ENDPOINT_TEXT_SIZE = HOST_SIZE + sizeof "[]:65535", NOTE_SIZE = 1024 };

/* Where the requests of a connection go, and what they get on the way. */
struct destination {
    struct endpoint server;
    const char *other_name;       /* "localhost" for its address and the reverse, or NULL */
    const struct secret *secrets; /* NULL if no value may travel this way */
    /* For a company's proxy, which takes URLs: its Proxy-Authorization line, or "". Else NULL. */
    const char *proxy_fields;
    bool takes_one_request;
};

/* As "example.com:443" or "[::1]:80". */
void heads_spell_endpoint(const struct endpoint *endpoint, char out[ENDPOINT_TEXT_SIZE]);
/* Whether the Host field is there and names the server, as the target does if it is a URL. */
bool heads_name_server(const struct destination *destination, const struct request_head *request);
/* `note` gets the reason if a placeholder is left in the request. */
void heads_write_request(const struct destination *destination, const struct request_head *request,
                         struct buffer *out, char note[NOTE_SIZE]);
void heads_write_response(const struct response_head *response, bool is_last, struct buffer *out);
/* A whole response of our own, after which the connection is closed. */
void heads_write_answer(const char *status, const char *message, struct buffer *out);
