/* Carries connections, for the proxy and the publisher. Each has a thread of its own. */
#pragma once

#include <stdbool.h>

enum { RELAY_MOST_CONNECTIONS = 2048 };

/* relay.c: moves bytes both ways until both have ended. */
void relay(int client, int server);
/* So that the peer sees a failure, and not an orderly end, when `peer` is closed. */
void relay_reset_on_close(int peer);

/* relay_threads.c: once, before the process is confined. */
void relay_raise_descriptor_limit(void);
/* Takes a connection, and returns it or -1. */
int relay_accept(int listener);
/* Runs `serve` on a new thread, and then closes `client`. One too many is reset.
 * `is_command` says that the client is in the sandbox. */
void relay_start_thread(void (*serve)(int client, const void *context), int client, bool is_command,
                        const void *context);
