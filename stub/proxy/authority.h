/* The certificate authority of one run. Its key exists only in this process's memory, and its
 * certificate is valid only for the names of the secrets' hosts. */
#pragma once

#include "stub/proxy/credentials.h"

#include <openssl/x509.h>

struct authority {
    EVP_PKEY *key;
    X509 *certificate;
};

bool authority_create(struct authority *authority, const struct secret *secrets);
EVP_PKEY *authority_make_key(void);
/* A server's certificate for one name or address, or NULL. */
X509 *authority_issue(const struct authority *authority, const char *host, EVP_PKEY *key);
