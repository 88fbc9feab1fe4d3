/* Without a network namespace the proxy's port is on the host's loopback. Another user must not get
 * to use our secrets or the company's proxy through it. */
#pragma once

#include <stdbool.h>

/* /proc/net/tcp or tcp6, open. */
void own_user_add_table(int table, bool is_ipv4);
/* True if no table was added, since then only the sandbox can connect. One thread at a time. */
bool own_user_made_connection(int client);
