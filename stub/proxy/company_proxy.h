/* The caller's own proxy, as http_proxy, https_proxy, all_proxy and no_proxy describe it. Reading
 * them has no effects, so that it can be fuzzed. */
#pragma once

#include "stub/proxy/http.h"

enum { COMPANY_CREDENTIALS_SIZE = 2048 };

struct company_proxy {
    const char *variable; /* that sets it, or NULL if none does */
    const char *problem;  /* why it cannot be used, or NULL; never a part of the setting */
    struct endpoint address;
    char credentials[COMPANY_CREDENTIALS_SIZE]; /* "user:password", or "" */
    char fields[2 * COMPANY_CREDENTIALS_SIZE];  /* the Proxy-Authorization line, or "" */
};

struct company_proxies {
    struct company_proxy for_http, for_rest;
    const char *exceptions;
};

/* The result points into the environment. */
void company_proxy_read(char *const *environment, struct company_proxies *proxies);
/* NULL if the server is reached directly, as loopback always is. */
const struct company_proxy *company_proxy_choose(const struct company_proxies *proxies,
                                                 const struct endpoint *server, bool is_plain_http);
