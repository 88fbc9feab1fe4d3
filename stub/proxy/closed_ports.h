/* Reports attempts to reach a listed host at a port where we do not listen. The kernel refuses
 * those by itself, so we learn of them only from a raw socket on the sandbox's loopback. IPv4 only.
 */
#pragma once

void closed_ports_start(int packets);
/* When the socket is readable. */
void closed_ports_check(int packets);
