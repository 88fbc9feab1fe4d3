/* Connects to a listed server, directly or through the caller's own proxy. A name that is not
 * listed is never looked up, since a lookup can carry data too. */
#pragma once

#include "stub/blob/hosts.h"
#include "stub/proxy/company_proxy.h"
#include "stub/proxy/heads.h"

struct dialed {
    int socket; /* or -1 */
    bool is_loopback;
    /* The company's proxy, if the socket leads to it and it expects requests with URLs. */
    const struct company_proxy *forwarder;

    bool is_refused;                               /* by the policy */
    char private_address[HOSTS_ADDRESS_TEXT_SIZE]; /* if that is why, or "" */
    char problem[NOTE_SIZE];
    bool is_worth_a_note; /* the command cannot tell the user this cause */
};

/* With `is_plain_http`, a company's proxy is not asked for a tunnel, which most refuse to port 80.
 */
void dial(const struct blob *blob, const struct endpoint *server, bool is_plain_http,
          struct dialed *result);
/* After a failure, has its cause shown when the run ends. */
void dial_report(const struct endpoint *server, const struct dialed *result);
