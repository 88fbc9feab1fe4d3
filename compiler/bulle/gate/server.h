/* The state of `bulle gate --serve`. Each request has an arena of its own, and each compiled gate
 * too, so memory stays flat however long it runs. */
#pragma once

#include "compiler/bulle/gate/gate.h"

enum { SERVER_MOST_PENDING = 1024 };

/* A gate, with the memory that it lives in and the flags that control requests have added to it. */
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

struct server {
    struct host *lasting;
    const struct command_line *command_line;
    struct generation *current, *proposed;
    struct pending pending[SERVER_MOST_PENDING];
    json_int_t last_number;
    struct table always;
};

/* These return the reply, or NULL after reporting an error to the host. */

/* serve.c. `approval` is 0, or the person's answer: 'y', 'a' or 'n'. */
json_t *server_act(struct server *server, struct host *host, json_t *request, int approval);
/* Returns the pending number, or 0 after an error. */
json_int_t server_hold(struct server *server, struct host *host, json_t *request);
/* control.c */
json_t *server_control(struct server *server, struct host *host, const char *line);
/* NULL after copying its errors to the host. */
struct generation *server_compile(const struct server *server, struct host *host,
                                  const text_list *added);
void server_discard(struct generation *generation);
/* execute.c: runs the command, and adds its output and exit status to the reply. */
bool server_execute(struct host *host, const struct gate *gate, const struct command_line *line,
                    const struct action *action, json_t *reply);
