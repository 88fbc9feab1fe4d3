/* What the supervisor and its helpers, the proxy and the publisher, say to each other. A helper
 * stays on the host's network, and is sent the sockets that it needs on the sandbox's. */
#pragma once

#include "stub/blob/hosts.h"

enum { MESSAGE_TEXT_SIZE = 512 };

enum message_kind {
    /* To the proxy, before the command starts. The first six come with a descriptor. */
    MESSAGE_PROXY_LISTENER,  /* for programs that use a proxy */
    MESSAGE_HOST_LISTENER,   /* for the others */
    MESSAGE_DNS_SOCKET,      /* UDP */
    MESSAGE_DNS_LISTENER,    /* TCP */
    MESSAGE_TCP_PACKETS,     /* a raw socket; see closed_ports.h in the proxy */
    MESSAGE_TCP_TABLE,       /* /proc/net/tcp or tcp6, by the address's family */
    MESSAGE_HOSTS_FILE_NAME, /* a listed name, and its address in /etc/hosts */
    MESSAGE_SETUP_DONE,

    /* From a helper. The first two get a REPLY, with a socket or else an errno for the port. */
    MESSAGE_WANT_LISTENER, /* at the address and port */
    MESSAGE_WANT_SOCKET,   /* unconnected, and of the address's family */
    MESSAGE_REFUSED,       /* the text is a host; the port is 0 for a lookup */
    MESSAGE_NOTE,
    MESSAGE_FIRST_CLIENT, /* a program has connected to the HTTP proxy */
    MESSAGE_DELIVERED,    /* see delivery.h */
    MESSAGE_PLACEHOLDERS, /* see secrets_protocol.h */

    MESSAGE_REPLY,
};

struct message {
    enum message_kind kind;
    unsigned port;
    bool has_address;
    struct ip_address address;
    char text[MESSAGE_TEXT_SIZE];
};

/* `descriptor` may be -1, and stays open. */
bool message_send(int link, const struct message *message, int descriptor);
/* `descriptor` gets -1 if none came. False at the end, or if `flags` says not to wait. */
bool message_receive(int link, struct message *message, int *descriptor, int flags);
/* One thread at a time. Returns the socket, or -1 with errno set. */
int message_ask_for_socket(int link, struct message request);
