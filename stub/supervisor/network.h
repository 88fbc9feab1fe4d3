/* The supervisor's part in a list of hosts and in published ports. Two helpers stay on the host's
 * network: bulle-proxy for connections that go out, and the publisher for those that come in. */
#pragma once

#include "stub/exec/launch.h"
#include "stub/supervisor/messages.h"
#include "stub/supervisor/refusals.h"

#include <poll.h>
#include <sys/types.h>

struct helper {
    pid_t process; /* 0 if there is none */
    int link;      /* it exits when this closes */
    bool has_ended;
};

/* For a list of hosts that is held without a network namespace. */
struct shared_network {
    unsigned proxy_port; /* 0 if there is a namespace */
    int handover[2];     /* on which the command's process sends `requests` to the keeper */
    int requests;        /* seccomp's listener, or -1 */
    bool was_bypassed;   /* the command asked for a socket that cannot lead to the proxy */
    bool has_tcp_socket, has_used_proxy;
};

struct network {
    char **proxy_environment; /* NULL for the one that the command's is made from */
    struct helper proxy, publisher;
    struct shared_network shared;
    struct refusals refusals;
    const char *lost; /* which helper has ended early, so that the run must end; or NULL */
    bool is_finishing, has_undelivered; /* see delivery.h */
};

enum { NETWORK_EVENT_COUNT = 3 };

/* network.c, in this order. The first is called before any namespace is entered. */
void network_start_helpers(struct launch *launch, struct network *network);
void network_set_up(struct launch *launch, struct network *network, bool has_namespace);
/* The keeper polls for these events, and hands them back. */
void network_list_events(const struct network *network, struct pollfd *events);
void network_take_events(struct network *network, const struct pollfd *events);
/* Asks the helpers to pass on what the command has sent, and to end. Events go on until they have.
 */
void network_finish(struct network *network);
bool network_is_delivering(const struct network *network);
void network_collect_refusals(struct network *network);
void network_report(struct network *network, bool has_failed);
void network_stop_helpers(struct network *network);

void network_drop_proxy_passwords(struct launch *launch);

/* helper.c: as fork. In the child `link` is its own end, and the command's descriptors are closed.
 */
bool helper_fork(const struct launch *launch, struct helper *helper);
/* Closes `descriptor`, which may be -1. */
void helper_give(const struct helper *helper, struct message message, int descriptor);
void helper_stop(struct helper *helper);

/* publisher.c */
void publisher_start(struct launch *launch, struct helper *publisher);

/* private_network.c: listens wherever the command will look for a listed host. */
void private_network_serve_hosts(const struct blob *blob, const struct helper *proxy);
/* The sockets of the host's name services that the command would reach, up to a NULL. They would
 * answer in our place, and pass any name on. */
const char *const *private_network_find_name_services(const struct launch *launch);

/* shared_network.c */
void shared_network_set_up(struct launch *launch, struct network *network);
/* In the command's process: once its environment and ruleset are built, and once it is confined. */
void shared_network_lead_to_proxy(struct launch *launch, const struct shared_network *shared);
void shared_network_confine(const struct launch *launch, const struct shared_network *shared);
/* In the keeper, when the descriptor is readable. */
int shared_network_descriptor(const struct shared_network *shared);
void shared_network_serve(struct shared_network *shared, bool has_ended);
