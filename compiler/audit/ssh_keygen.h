/* Makes and checks signatures with `ssh-keygen -Y`, in the namespace "bulle". The message and the
 * signature reach it through pipes, so that it judges the bytes that we hold. */
#pragma once

#include "compiler/host/host.h"

/* Returns the armored signature, or NULL after an error. */
const char *ssh_keygen_sign(struct host *host, const char *key, const char *message);
/* `name` is what an error calls the signature. */
bool ssh_keygen_verify(struct host *host, const char *name, const char *signers,
                       const char *message, const char *armored);
