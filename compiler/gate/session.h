/* The state of `bulle gate --serve`. Each request has an arena of its own, and each compiled gate
 * too, so memory stays flat however long it runs. */
#pragma once

#include "compiler/gate/gate.h"

enum { SESSION_MOST_PENDING = 1024 };

/* A gate, with the memory that it lives in and the flags that the session has added to it. */
struct generation {
    struct arena arena;
    struct report report;
    struct host host;
    text_list added;
    struct gate gate;
};

struct pending {
    json_int_t number; /* 0 for a free slot */
    json_t *request;   /* NULL for the change of sandbox */
};

struct session {
    struct host *lasting;
    const struct request *request;
    struct generation *current, *proposed;
    struct pending pending[SESSION_MOST_PENDING];
    json_int_t last_number;
    struct table always;
};

/* These return the reply, or NULL after reporting an error to the host. */

/* serve.c. `approval` is 0, or the person's answer: 'y', 'a' or 'n'. */
json_t *session_act(struct session *session, struct host *host, json_t *request, int approval);
/* Returns the pending number, or 0 after an error. */
json_int_t session_hold(struct session *session, struct host *host, json_t *request);
/* control.c */
json_t *session_control(struct session *session, struct host *host, const char *line);
/* NULL after copying its errors to the host. */
struct generation *session_compile(const struct session *session, struct host *host,
                                   const text_list *added);
void session_discard(struct generation *generation);
/* execute.c: runs the command, and adds its output and exit status to the reply. */
bool session_execute(struct host *host, const struct gate *gate, const struct layer *flags,
                     const struct action *action, json_t *reply);
