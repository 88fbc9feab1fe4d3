/* What the supervisor and bulle-proxy agree on about secrets.
 *
 * If the blob has any, the proxy first sends MESSAGE_PLACEHOLDERS, with a file in memory. That
 * holds a placeholder for each record of the blob, each with its NUL, and then the certificates
 * that the command is to trust. */
#pragma once

#include "stub/blob/names.h"
#include "stub/blob/places.h"
#include "stub/exec/runtime.h"

#include <string.h>

#define SECRET_PLACEHOLDER_PREFIX "bulle_secret_"

enum {
    SECRET_LARGEST = 8192,
    SECRET_RANDOM_DIGITS = 32,
    SECRET_PLACEHOLDER_SIZE = sizeof SECRET_PLACEHOLDER_PREFIX + SECRET_RANDOM_DIGITS,
};

/* Each names a file of authorities to trust. The proxy reads the caller's, and the command's all
 * name the file that holds those and the run's own. */
static const char *const secret_trust_variables[] = {"SSL_CERT_FILE",
                                                     "CURL_CA_BUNDLE",
                                                     "REQUESTS_CA_BUNDLE",
                                                     "NODE_EXTRA_CA_CERTS",
                                                     "GIT_SSL_CAINFO",
                                                     "CARGO_HTTP_CAINFO",
                                                     "PIP_CERT",
                                                     "npm_config_cafile",
                                                     "AWS_CA_BUNDLE",
                                                     "DENO_CERT",
                                                     "NIX_SSL_CERT_FILE",
                                                     "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
                                                     NULL};

/* Of "NAME=...", which is also what the record of a secret holds. */
static inline const char *secret_name(const char *assignment)
{
    size_t size = strcspn(assignment, "=");
    return memcpy(reserve(size + 1), assignment, size);
}
