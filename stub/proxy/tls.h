/* TLS on both sides of a connection to a secret's host. tls.c and authority.c are the only code of
 * bulle's that uses OpenSSL; tls_absent.c stands in for them in a build that has none. */
#pragma once

#include "stub/proxy/heads.h"

struct peer {
    int socket;
    struct ssl_st *tls; /* NULL on a plain connection */
    short awaited;      /* for poll: what the transfers that could not go on are waiting for */
};

enum transfer {
    TRANSFER_MADE,
    TRANSFER_WAITS,
    TRANSFER_ENDED,
    TRANSFER_CUT, /* the connection was closed without TLS's notice of the end */
    TRANSFER_BROKEN
};

/* Once, before any thread. Makes the run's authority, and writes its certificate to a file. `roots`
 * is what real servers are verified against, in PEM, and must last. A failure does not return. */
void tls_start(const struct secret *secrets, struct span roots, int certificate_file);

/* The handshakes block. Each writes the cause of a failure to `problem`. */
bool tls_accept(struct peer *client, const char *host, char problem[NOTE_SIZE]);
bool tls_connect(struct peer *server, const char *host, char problem[NOTE_SIZE]);

enum transfer tls_read(struct peer *peer, struct queue *in);
enum transfer tls_write(struct peer *peer, struct queue *out);
enum transfer tls_end_output(struct peer *peer);
/* Leaves the socket open. */
void tls_release(struct peer *peer);
