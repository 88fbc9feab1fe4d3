/* The state of `bulle gate --serve`. Each request has an arena of its own, and each compiled gate
 * too, so memory stays flat however long it runs. */
#pragma once

#include "compiler/bulle/gate/execute.h"

enum { SERVER_MOST_PENDING = 1024, SERVER_MOST_RUNNING = 1 + 200 };

/* A gate, with the memory that it lives in and the flags that control requests have added to it. */
struct generation {
    struct arena arena;
    struct report report;
    struct host host;
    text_list added;
    struct command_line added_line; /* the same, parsed */
    struct gate gate;
    struct runner runner;
    uint64_t workspace_identity[2]; /* as its last command found it, or zeros */
    size_t command_count;           /* that are running; it is kept until they have ended */
    bool is_replaced;
};

struct pending {
    json_int_t number; /* 0 for a free slot */
    json_t *request;   /* NULL for the change of sandbox */
};

struct server {
    struct host *lasting;
    const struct command_line *command_line;
    const char *directory; /* the working directory at the start */
    struct generation *current, *proposed;
    struct pending pending[SERVER_MOST_PENDING];
    json_int_t last_number;
    struct table always;
    struct execution *running[SERVER_MOST_RUNNING];
    size_t running_count;
    struct execution *awaited; /* the one that holds up the next request, or NULL */
    int output_error;
};

/* These return the reply, or NULL after reporting an error to the host. */

/* serve_requests.c */
json_t *server_reply_to(struct server *server, struct host *host, json_t *request);
/* `approval` is 0, or the person's answer: 'y', 'a' or 'n'. */
json_t *server_act(struct server *server, struct host *host, json_t *request, int approval);
/* Returns the pending number, or 0 after an error. */
json_int_t server_hold(struct server *server, struct host *host, json_t *request);
/* control.c */
json_t *server_control(struct server *server, struct host *host, const char *line);
/* NULL after copying its errors to the host. */
struct generation *server_compile(const struct server *server, struct host *host,
                                  const text_list *added);
void server_discard(struct generation *generation);
/* serve_commands.c */
bool server_has_room_for(const struct server *server, struct host *host, const json_t *request);
bool server_execute(struct server *server, struct host *host, json_t *request,
                    const struct action *action, struct log_line log_line);
json_t *server_cancel(struct server *server, struct host *host, const json_t *request);
/* Logs its end, and frees it. If it was still running, that kills it. */
void server_forget(struct server *server, struct execution *execution);
