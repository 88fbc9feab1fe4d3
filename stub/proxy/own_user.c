#include "stub/proxy/own_user.h"

#include "stub/exec/runtime.h"
#include "stub/supervisor/sockets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A line can be passed over when others come and go during the reading. */
enum { READINGS = 3 };

enum { END_SIZE = 48 };

static FILE *ipv4_table, *ipv6_table;

void own_user_add_table(int table, bool is_ipv4)
{
    FILE *lines = *(is_ipv4 ? &ipv4_table : &ipv6_table) = fdopen(table, "r");
    must(lines ? 0 : -1, "read the table of connections");
}

/* As a table spells it: each four bytes of the address as a number of this machine's, and the port.
 */
static void spell_end(char text[END_SIZE], const struct ip_address *address, size_t from, int port)
{
    for (size_t at = from; at < sizeof address->bytes; at += 4)
        text += snprintf(text, 9, "%08X", (unsigned)blob_number(address->bytes + at, 4));
    snprintf(text, 6, ":%04X", (uint16_t)port);
}

/* After the two ends come the state, the queues, the timer, the retransmissions, the user, a count
 * of probes and the inode. A socket that has been closed has no inode, and shows no user. */
static bool is_ours(const char *fields)
{
    char user[16], inode[24];
    return sscanf(fields, "%*s %*s %*s %*s %15s %*s %23s", user, inode) == 2 &&
           strtoul(user, NULL, 10) == geteuid() && strcmp(inode, "0") != 0;
}

static bool is_ours_in(FILE *table, int client)
{
    struct ip_address own, peer;
    int own_port = sockets_own_address(client, &own),
        peer_port = sockets_peer_address(client, &peer);
    char from[END_SIZE], to[END_SIZE], ends[2 * END_SIZE + 4], line[256];
    /* Without the flush, the start would come from what was buffered the last time. */
    if (!table || own_port < 0 || peer_port < 0 || (table == ipv4_table && !hosts_is_ipv4(&own)) ||
        fflush(table) != 0 || fseek(table, 0, SEEK_SET) != 0)
        return false;
    spell_end(from, &peer, table == ipv4_table ? 12 : 0, peer_port);
    spell_end(to, &own, table == ipv4_table ? 12 : 0, own_port);
    snprintf(ends, sizeof ends, ": %s %s ", from, to);
    for (const char *at; fgets(line, sizeof line, table);)
        if ((at = strstr(line, ends)))
            return is_ours(at + strlen(ends));
    return false;
}

bool own_user_made_connection(int client)
{
    for (int reading = 0; ipv4_table && reading < READINGS; reading++)
        if (is_ours_in(ipv4_table, client) || is_ours_in(ipv6_table, client))
            return true;
    return !ipv4_table;
}
