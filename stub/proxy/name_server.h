/* The sandbox's name server. It answers from the list alone, and never asks another. */
#pragma once

#include "stub/blob/blob.h"

/* One query from a UDP socket, if one is waiting. */
void name_server_answer_datagram(const struct blob *blob, int handle);
/* All the queries of a TCP connection. */
void name_server_serve_stream(const struct blob *blob, int client);
