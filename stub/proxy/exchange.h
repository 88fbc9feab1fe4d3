/* Carries a conversation between its two sockets. */
#pragma once

#include "stub/proxy/masks.h"
#include "stub/proxy/tls.h"

/* Returns when it is over, with the sockets still open. `already_read` is what the client has sent
 * so far. */
void exchange_run(struct peer *client, struct peer *server, const struct destination *destination,
                  const struct mask *masks, struct span already_read);
/* Sends a response of our own on a blocking socket, and ends the output. */
void exchange_answer(struct peer *client, const char *status, const char *message);
