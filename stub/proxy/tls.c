#include "stub/proxy/tls.h"

#include "stub/blob/hosts.h"
#include "stub/exec/runtime.h"
#include "stub/proxy/authority.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <pthread.h>

/* As ALPN spells it. */
static const unsigned char http_1_1[] = "\x08http/1.1";
/* Keys of at least 2048 bits for RSA, and no SHA-1 signatures. */
enum { SECURITY_LEVEL = 2 };

static struct authority authority;
static struct span trusted_roots;

/* These take tens of milliseconds to make, so they wait for the first connection. */
static pthread_once_t contexts_made = PTHREAD_ONCE_INIT;
static SSL_CTX *for_clients, *for_servers;
static EVP_PKEY *server_key;

static const char *last_error(void)
{
    OPENSSL_init_ssl(OPENSSL_INIT_LOAD_SSL_STRINGS | OPENSSL_INIT_LOAD_CRYPTO_STRINGS, NULL);
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    return reason ? reason : "the connection was closed or timed out";
}

/* OpenSSL's configuration can name libraries to load, which a confined process cannot do. */
void tls_start(const struct secret *secrets, struct span roots, int certificate_file)
{
    BIO *file = NULL;
    trusted_roots = roots;
    if (!OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL) ||
        !authority_create(&authority, secrets) ||
        !(file = BIO_new_fd(certificate_file, BIO_NOCLOSE)) ||
        !PEM_write_bio_X509(file, authority.certificate))
        die(STATUS_SETUP, "cannot make the certificate authority for --secret: %s", last_error());
    BIO_free(file);
}

static int choose_protocol(SSL *tls, const unsigned char **chosen, unsigned char *chosen_size,
                           const unsigned char *offered, unsigned offered_size, void *context)
{
    (void)tls, (void)context;
    return SSL_select_next_proto((unsigned char **)chosen, chosen_size, http_1_1,
                                 sizeof http_1_1 - 1, offered,
                                 offered_size) == OPENSSL_NPN_NEGOTIATED
               ? SSL_TLSEXT_ERR_OK
               : SSL_TLSEXT_ERR_NOACK;
}

static SSL_CTX *make_context(const SSL_METHOD *method)
{
    SSL_CTX *context = SSL_CTX_new(method);
    if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION))
        return NULL;
    SSL_CTX_set_security_level(context, SECURITY_LEVEL);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                  SSL_MODE_RELEASE_BUFFERS);
    return context;
}

/* One that cannot be read is passed over, and is then not trusted. */
static void add_roots(X509_STORE *store)
{
    BIO *text = BIO_new_mem_buf(trusted_roots.at, (int)trusted_roots.size);
    for (size_t left = SIZE_MAX; text && BIO_ctrl_pending(text) < left;) {
        left = BIO_ctrl_pending(text);
        X509 *root = PEM_read_bio_X509_AUX(text, NULL, NULL, NULL);
        if (root)
            X509_STORE_add_cert(store, root);
        X509_free(root);
    }
    BIO_free(text);
    /* As curl and Go do, which lets the caller trust a server's own certificate. */
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
}

static void make_contexts(void)
{
    server_key = authority_make_key();
    if ((for_clients = make_context(TLS_server_method())))
        SSL_CTX_set_alpn_select_cb(for_clients, choose_protocol, NULL);
    if ((for_servers = make_context(TLS_client_method()))) {
        SSL_CTX_set_verify(for_servers, SSL_VERIFY_PEER, NULL);
        add_roots(SSL_CTX_get_cert_store(for_servers));
    }
}

static bool begin(struct peer *peer, SSL_CTX *const *context)
{
    pthread_once(&contexts_made, make_contexts);
    ERR_clear_error();
    return (peer->tls = SSL_new(*context)) && SSL_set_fd(peer->tls, peer->socket);
}

bool tls_accept(struct peer *client, const char *host, char problem[NOTE_SIZE])
{
    X509 *certificate = NULL;
    bool done = begin(client, &for_clients) && server_key &&
                (certificate = authority_issue(&authority, host, server_key)) &&
                SSL_use_certificate(client->tls, certificate) == 1 &&
                SSL_use_PrivateKey(client->tls, server_key) == 1 && SSL_accept(client->tls) == 1;
    X509_free(certificate);
    if (!done)
        format(problem, NOTE_SIZE,
               "a program gave up on TLS with %s (%s); for a secret's host it has to trust the "
               "file in SSL_CERT_FILE",
               host, last_error());
    return done;
}

static bool expect_host(SSL *tls, const char *host)
{
    struct ip_address address;
    X509_VERIFY_PARAM *checks = SSL_get0_param(tls);
    X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (hosts_parse_address(host, &address))
        return X509_VERIFY_PARAM_set1_ip_asc(checks, host) == 1;
    return X509_VERIFY_PARAM_set1_host(checks, host, 0) == 1 &&
           SSL_set_tlsext_host_name(tls, host) == 1;
}

bool tls_connect(struct peer *server, const char *host, char problem[NOTE_SIZE])
{
    if (begin(server, &for_servers) && expect_host(server->tls, host) &&
        SSL_connect(server->tls) == 1 && SSL_get0_peer_certificate(server->tls))
        return true;
    long verdict = server->tls ? SSL_get_verify_result(server->tls) : X509_V_OK;
    if (verdict == X509_V_OK)
        format(problem, NOTE_SIZE, "TLS with %s failed: %s", host, last_error());
    else
        format(problem, NOTE_SIZE,
               "the certificate of %s was not accepted, so nothing was sent there: %s; bulle "
               "trusts the system's authorities and those in SSL_CERT_FILE",
               host, X509_verify_cert_error_string(verdict));
    return false;
}

static enum transfer explain(struct peer *peer, int result)
{
    switch (SSL_get_error(peer->tls, result)) {
    case SSL_ERROR_WANT_READ:
        peer->awaited |= POLLIN;
        return TRANSFER_WAITS;
    case SSL_ERROR_WANT_WRITE:
        peer->awaited |= POLLOUT;
        return TRANSFER_WAITS;
    case SSL_ERROR_ZERO_RETURN:
        return TRANSFER_ENDED;
    default:
        return ERR_GET_REASON(ERR_peek_error()) == SSL_R_UNEXPECTED_EOF_WHILE_READING
                   ? TRANSFER_CUT
                   : TRANSFER_BROKEN;
    }
}

enum transfer tls_read(struct peer *peer, struct queue *in)
{
    ERR_clear_error();
    int size = SSL_read(peer->tls, in->bytes + in->end, (int)(in->room - in->end));
    in->end += size > 0 ? (size_t)size : 0;
    return size > 0 ? TRANSFER_MADE : explain(peer, size);
}

enum transfer tls_write(struct peer *peer, struct queue *out)
{
    struct span bytes = queue_content(out);
    ERR_clear_error();
    int size = SSL_write(peer->tls, bytes.at, (int)bytes.size);
    queue_take(out, size > 0 ? (size_t)size : 0);
    return size > 0 ? TRANSFER_MADE : explain(peer, size);
}

enum transfer tls_end_output(struct peer *peer)
{
    ERR_clear_error();
    int result = SSL_shutdown(peer->tls);
    return result >= 0 ? TRANSFER_MADE : explain(peer, result);
}

void tls_release(struct peer *peer)
{
    SSL_free(peer->tls);
    peer->tls = NULL;
}
