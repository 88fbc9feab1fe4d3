#include "stub/proxy/own_user.h"

#include "stub/supervisor/sockets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A line can be passed over when others come and go during the reading. */
enum { READINGS = 3 };

/* As the table spells it: the address's bytes as one number of this machine's, and the port. */
static void spell_end(char *text, size_t room, const struct ip_address *address, int port)
{
    snprintf(text, room, "%08X:%04X", (unsigned)blob_number(address->bytes + 12, 4),
             (unsigned)port);
}

/* After the two ends come the state, the queues, the timer, the retransmissions, the user, a count
 * of probes and the inode. A socket that has been closed has no inode, and shows no user. */
static bool is_ours(const char *fields)
{
    char user[16], inode[24];
    return sscanf(fields, "%*s %*s %*s %*s %15s %*s %23s", user, inode) == 2 &&
           strtoul(user, NULL, 10) == geteuid() && strcmp(inode, "0") != 0;
}

bool own_user_made_connection(int table, int client)
{
    static FILE *lines;
    struct ip_address own, peer;
    int own_port = sockets_own_address(client, &own),
        peer_port = sockets_peer_address(client, &peer);
    char from[20], to[20], ends[48], line[256];
    if (own_port < 0 || peer_port < 0 || (!lines && !(lines = fdopen(table, "r"))))
        return false;
    spell_end(from, sizeof from, &peer, peer_port);
    spell_end(to, sizeof to, &own, own_port);
    snprintf(ends, sizeof ends, ": %s %s ", from, to);
    for (int reading = 0; reading < READINGS; reading++) {
        /* Or the start would come from what was buffered the last time. */
        if (fflush(lines) != 0 || fseek(lines, 0, SEEK_SET) != 0)
            return false;
        for (const char *at; fgets(line, sizeof line, lines);)
            if ((at = strstr(line, ends)))
                return is_ours(at + strlen(ends));
    }
    return false;
}
