/* The proxy's work for one client. */
#pragma once

#include "stub/blob/blob.h"

/* connection.c: serves one client, on a thread of its own. */
void connection_serve(const struct blob *blob, int client);
/* relay.c: moves bytes both ways until both have ended. */
void relay(int client, int server);
