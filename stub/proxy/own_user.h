/* Without a network namespace the proxy's port is on the host's loopback. Another user must not get
 * to use our secrets or the company's proxy through it. */
#pragma once

#include <stdbool.h>

/* `table` is /proc/net/tcp, open. One thread at a time. */
bool own_user_made_connection(int table, int client);
