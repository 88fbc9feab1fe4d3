/* Which hosts and addresses the proxy may connect to. The proxy and the audit both ask here. */
#pragma once

#include "stub/blob/blob.h"

/* IPv4 is held in its mapped form. */
struct ip_address {
    uint8_t bytes[16];
};

bool hosts_parse_address(const char *text, struct ip_address *address);
enum { HOSTS_ADDRESS_TEXT_SIZE = 46 };
void hosts_format_address(const struct ip_address *address, char text[HOSTS_ADDRESS_TEXT_SIZE]);
bool hosts_is_ipv4(const struct ip_address *address);
bool hosts_is_loopback(const struct ip_address *address);
/* Loopback, private, link-local, multicast and the like, also when embedded in IPv6. */
bool hosts_is_special(const struct ip_address *address);

/* Whether a record of the list names a host or a literal address, at whatever port. */
bool hosts_record_names(const struct blob_record *record, const char *host);
bool hosts_is_listed(const struct blob *blob, const char *host);
/* The index of the record that allows a name or a literal address, or -1. */
long hosts_find(const struct blob *blob, const char *host, unsigned port);
/* Whether an allowed name may lead here. */
bool hosts_may_reach(const struct blob *blob, const struct ip_address *address, unsigned port);

/* Visits each port at which a program reaches `host` with no proxy settings, once. With NULL, those
 * that '*' gives. */
void hosts_each_direct_port(const struct blob *blob, const char *host,
                            void (*visit)(unsigned port, void *context), void *context);
bool hosts_is_direct_port(const struct blob *blob, const char *host, unsigned port);
bool hosts_lists_every_host(const struct blob *blob);
bool hosts_has_secret(const struct blob *blob, const char *host, unsigned port);

/* Where a list is held without a network namespace: whether listen is left open. */
bool hosts_may_listen_without_namespace(const struct blob *blob);

/* The record of the list that a record of the section SECR implies. */
struct blob_record hosts_of_secret(const struct blob_record *secret);
bool hosts_secret_applies(const struct blob_record *secret, const char *host, unsigned port);
