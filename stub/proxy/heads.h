/* Writes the heads that the proxy sends. */
#pragma once

#include "stub/proxy/credentials.h"

enum { ENDPOINT_TEXT_SIZE = HOST_SIZE + sizeof "[]:65535", NOTE_SIZE = 512 };

/* Where the requests of a connection go, and what they get on the way. */
struct destination {
    struct endpoint server;
    const struct secret *secrets;
    const char *why_no_values; /* if the way is not safe for them, or NULL */
    /* For a company's proxy, which takes URLs: its Proxy-Authorization line, or "". Else NULL. */
    const char *proxy_fields;
    bool takes_one_request;
};

/* As "example.com:443" or "[::1]:80". */
void heads_spell_endpoint(const struct endpoint *endpoint, char out[ENDPOINT_TEXT_SIZE]);
/* Going by the URL if there is one, and else by the Host field. */
bool heads_ask_for_another_server(const struct destination *destination,
                                  const struct request_head *request);
/* `note` gets the reason if a placeholder is left in the request. */
void heads_write_request(const struct destination *destination, const struct request_head *request,
                         struct queue *out, char note[NOTE_SIZE]);
void heads_write_response(const struct response_head *response, bool is_last, struct queue *out);
/* A whole response of our own, after which the connection is closed. */
void heads_write_answer(const char *status, const char *message, struct queue *out);
