/* FILE.sig: a statement of a blob's digest, its role and an expiry, and then ssh-keygen's signature
 * of that statement. bulle-blob(5) gives the format. */
#pragma once

#include "compiler/model/decoded.h"

/* `lifetime` is a duration as the user wrote it, or NULL for a signature that never expires. */
bool signature_write(struct host *host, const struct decoded *blob, const char *key,
                     const char *role, const char *lifetime);

/* Whether a key in `signers` has signed these very bytes for this role, and that has not expired.
 * Otherwise it reports which of those failed. */
bool signature_verify(struct host *host, const struct decoded *blob, const char *signers,
                      const char *role);
