/* A program that knows of no proxy is told that a listed name has an address on the sandbox's
 * loopback, its stand-in. The address that it then connects to says which host it meant. */
#pragma once

#include "stub/proxy/dns.h"
#include "stub/supervisor/messages.h"

/* `watch` is given each new listener. */
void stand_ins_start(const struct blob *blob, int link, void (*watch)(int listener));
/* /etc/hosts answers for this name, so its address there is its stand-in. */
void stand_ins_add_from_hosts_file(const struct message *entry);

/* Gives a listed name its stand-in, and listens there. False, after a note, if that fails. */
bool stand_ins_assign(const char *name, struct ip_address *address);
/* The name that an address stands in for, or else the address itself. */
void stand_ins_find_host(const struct ip_address *address, unsigned port, char host[DNS_NAME_SIZE]);
/* False unless the address stands for a listed host, and for none that has a listener at the port.
 */
bool stand_ins_find_host_without_port(const struct ip_address *address, unsigned port,
                                      char host[DNS_NAME_SIZE]);
