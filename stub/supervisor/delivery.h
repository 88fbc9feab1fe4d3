/* Sees that what the command has sent is passed on before the proxy or the publisher ends. A
 * command may exit as soon as it has written, and its bytes are then still on their way. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

enum { DELIVERY_LONGEST_SECONDS = 30 };

/* Of one connection. */
struct delivery {
    int from_command;  /* the socket on the sandbox's side, or -1 */
    atomic_int onward; /* the one on the host's, once it has been written to; or -1 */
    atomic_bool is_holding;
    bool is_done;
    struct delivery *next, **link;
};

/* Before the connection's thread starts, and before its sockets are closed. A connection that the
 * command made starts out as held: even with no bytes, the server is to see it. */
void delivery_add(struct delivery *delivery, int from_command);
void delivery_remove(struct delivery *delivery);

/* The next three are for the connection's own thread, and this one comes first. */
void delivery_take_over(struct delivery *delivery);
void delivery_set_source(int from_command);
/* Whether the thread has bytes from `from` that `to` has not taken. It must say so before it reads
 * them, and `to` may be -1. Does nothing unless `from` is the command's side. */
void delivery_hold(int from, int to, bool is_holding);

/* Once the supervisor has shut its side of the link: waits, sends MESSAGE_DELIVERED unless it had
 * to give something up, and exits. */
_Noreturn void delivery_finish(int link);
