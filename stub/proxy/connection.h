/* The proxy's work for one client. */
#pragma once

#include "stub/exec/launch.h"

/* connection.c: serves one client, on a thread of its own. */
void connection_serve(const struct blob *blob, int client);
/* The same for one that connected straight to the stand-in of `host`. */
void connection_serve_direct(const struct blob *blob, int client, const char *host, unsigned port);
/* start.c: once, before any thread. It confines the process. */
void connection_start(struct launch *launch, int link);
