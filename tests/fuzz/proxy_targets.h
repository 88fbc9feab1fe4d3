/* The targets for what bulle-proxy reads, and a conversation that the unit tests play too. */
#pragma once

#include "stub/proxy/span.h"
#include "tests/fuzz/targets.h"

/* The secret of a played conversation, which is for a.test. */
#define PLAYED_PLACEHOLDER "PLACEHOLDER"
#define PLAYED_VALUE "the-made-up-value"

struct played {
    const char *to_server, *to_client;
    bool is_broken;
};

/* Feeds both sides `step` bytes at a time. The server answers only once the client is stuck. */
struct played play_conversation(struct arena *arena, struct span from_client,
                                struct span from_server, size_t step);

bool fuzz_request(struct report *report, const struct source *source);
/* The input is what the client sends, a form feed, and what the server sends. */
bool fuzz_conversation(struct report *report, const struct source *source);
bool fuzz_dns(struct report *report, const struct source *source);
bool fuzz_opening(struct report *report, const struct source *source);
/* The input is the value of both https_proxy and no_proxy. */
bool fuzz_proxy_settings(struct report *report, const struct source *source);
/* The input is a file of trusted certificates. */
bool fuzz_certificates(struct report *report, const struct source *source);
