/* Blocking steps on a TCP socket. None waits for more than half a minute. */
#pragma once

#include "stub/proxy/span.h"

/* Sets that limit, and has small writes sent at once. */
void blocking_prepare(int peer);
bool blocking_send(int peer, struct span bytes);
/* Waits until more has come than `seen` holds, and copies all of it there while it stays in the
 * socket. False if no more comes, or fits. */
bool blocking_peek_more(int peer, struct queue *seen, int milliseconds);
/* Takes the head of an HTTP message and no more, so that what follows stays for the relay. */
bool blocking_read_head(int peer, struct queue *head);
