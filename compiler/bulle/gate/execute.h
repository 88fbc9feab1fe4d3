/* A command that the served gate is running. It gets none of the gate's own streams, so it can
 * neither read a request nor forge a reply. */
#pragma once

#include "compiler/bulle/gate/gate.h"
#include "compiler/bulle/gate/runner.h"

#include <poll.h>

struct captured_stream {
    const char *name;
    int descriptor; /* -1 once it has ended */
    struct buffer bytes;
    bool is_cut;
};

struct execution {
    struct arena arena;
    json_t *request;
    bool is_concurrent, is_streamed, is_base64, is_cancelled;
    int channel; /* -1 once it has ended */
    struct event end;
    int input_descriptor;
    struct buffer input;
    size_t input_sent;
    struct captured_stream outputs[2];

    /* The server's own. */
    json_t *reply; /* what the result is added to */
    struct log_line log_line;
    struct generation *generation;
};

enum { EXECUTION_EVENT_COUNT = 4 };

/* NULL after an error. */
struct execution *execution_start(struct host *host, struct runner *runner, struct spawn spawn,
                                  json_t *request);
void execution_list_events(const struct execution *execution, struct pollfd *events);
/* Adds to `lines` whatever output is to be streamed. */
void execution_take_events(struct execution *execution, const struct pollfd *events,
                           struct buffer *lines);
/* Of one that has ended. */
json_t *execution_result(const struct execution *execution);
void execution_free(struct execution *execution);
