/* The long-lived gate: one JSON request a line, and one reply for each. bulle-gate(1) documents it.
 * Only a request of the type "control" ever reaches control.c. */
#include "compiler/bulle/gate/server.h"
#include "compiler/host/write.h"
#include "grammar/address/address.h"

#include <stdio.h>
#include <unistd.h>

enum { LONGEST_LINE = 4 << 20 };

/* A field that was ignored could turn a question, such as "check": "true", into a run. */
static bool check_fields(struct host *host, json_t *request)
{
    static const char *const names[] = {"id",      "command",  "ask",         "check",
                                        "type",    "path",     "cwd",         "change",
                                        "address", "protocol", "description", "line"};
    enum { FIRST_BOOLEAN = 2, FIRST_STRING = 4 };
    const char *name;
    json_t *value;
    json_object_foreach(request, name, value)
    {
        size_t i = 0;
        while (i < COUNT_OF(names) && !text_equal(names[i], name))
            i++;
        if (i == COUNT_OF(names))
            return report_error(host->report, NOWHERE, "unknown field \"%s\"", name);
        if (i >= FIRST_BOOLEAN && !json_is_null(value) &&
            !(i >= FIRST_STRING ? json_is_string(value) : json_is_boolean(value)))
            return report_error(host->report, NOWHERE, "\"%s\" must be %s", name,
                                i >= FIRST_STRING ? "a string" : "true or false");
    }
    return true;
}

static bool read_command(struct host *host, const json_t *command, text_list *words)
{
    if (json_is_string(command)) {
        LIST_PUSH(host->arena, words, "sh");
        LIST_PUSH(host->arena, words, "-c");
        LIST_PUSH(host->arena, words, json_string_value(command));
    }
    for (size_t i = 0; i < json_array_size(command) && json_is_string(json_array_get(command, i));
         i++)
        LIST_PUSH(host->arena, words, json_string_value(json_array_get(command, i)));
    return (words->count && words->count >= json_array_size(command)) ||
           report_error(host->report, NOWHERE,
                        "\"command\" must be a string, or a list of strings");
}

static bool read_connection(struct host *host, const json_t *request, struct action *action)
{
    struct address address;
    if (!json_field(request, "address") ||
        !address_parse(host->arena, json_field(request, "address"), &address) || !address.port ||
        address.wildcard)
        return report_error(host->report, NOWHERE, "\"address\" must be HOST:PORT");
    action->subject = address.host;
    action->port = address.port;
    action->detail = json_field(request, "protocol");
    return true;
}

static bool read_path(struct host *host, struct action *action)
{
    if (!action->subject || !*action->subject)
        return report_error(host->report, NOWHERE, "\"path\" must be a string");
    action->subject = host_expand_home(host, action->subject);
    if (action->directory)
        action->subject = path_join(host->arena, action->directory, action->subject);
    return true;
}

static bool read_action(struct host *host, const json_t *request, struct action *action)
{

    const char *type = json_field(request, "type");
    *action = (struct action){.subject = json_field(request, "path"),
                              .directory = json_field(request, "cwd"),
                              .detail = json_field(request, "change"),
                              .caller_asks = json_is_true(json_object_get(request, "ask"))};
    while (action->kind < ACTION_OTHER && !text_equal(gate_kind_name(action->kind), type))
        action->kind++;
    if (action->kind == ACTION_EXEC)
        return read_command(host, json_object_get(request, "command"), &action->command);
    if (action->kind == ACTION_CONNECT)
        return read_connection(host, request, action);
    if (action->kind != ACTION_OTHER)
        return read_path(host, action);
    while (action->category < CATEGORY_COUNT &&
           !text_equal(gate_category_name(action->category), type))
        action->category++;
    action->subject =
        json_field(request, "description") ? json_field(request, "description") : type;
    action->caller_asks = true;
    return action->category < CATEGORY_COUNT ||
           report_error(host->report, NOWHERE, "unknown type \"%s\"", type);
}

/* What "always" covers: the same command, the same host, the same category, or any file. */
static const char *kind_of(struct arena *arena, const struct action *action)
{
    const char *what = action->kind == ACTION_EXEC      ? text_shell_line(arena, &action->command)
                       : action->kind == ACTION_CONNECT ? action->subject
                                                        : "";
    return text_format(arena, "%d %d %s", action->kind, action->category, what);
}

json_int_t server_hold(struct server *server, struct host *host, json_t *request)
{
    for (struct pending *slot = server->pending; slot < server->pending + SERVER_MOST_PENDING;
         slot++) {
        if (!slot->number) {
            *slot = (struct pending){++server->last_number, json_incref(request)};
            return slot->number;
        }
    }
    return report_error(host->report, NOWHERE, "%d requests are pending already; answer some",
                        SERVER_MOST_PENDING);
}

static void apply_approval(struct server *server, struct host *host, const struct action *action,
                           int approval, struct gate_decision *decision)
{
    if (decision->response == RESPONSE_DENY ||
        (decision->response == RESPONSE_RUN && approval != 'n'))
        return;
    const char *kind = kind_of(host->arena, action);
    if (approval == 'a' && !table_find(&server->always, kind, strlen(kind)))
        *table_enter(server->lasting->arena, &server->always,
                     text_duplicate(server->lasting->arena, kind), strlen(kind)) = server;
    if (approval == 'n')
        *decision = (struct gate_decision){RESPONSE_DENY, "the user said no; try another approach",
                                           decision->rules};
    else if (approval || table_find(&server->always, kind, strlen(kind)))
        *decision = (struct gate_decision){RESPONSE_RUN,
                                           approval ? "the user approved it"
                                                    : "the user approved this for the session",
                                           decision->rules};
}

/* An approved request is decided anew, since the rules or the sandbox may have changed meanwhile.
 */
json_t *server_act(struct server *server, struct host *host, json_t *request, int approval)
{
    const struct gate *gate = &server->current->gate;
    struct action action;
    bool checking = json_is_true(json_object_get(request, "check"));
    if (!read_action(host, request, &action))
        return NULL;
    struct gate_decision decision = gate_decide(host, gate, &action);
    apply_approval(server, host, &action, approval, &decision);
    json_int_t number =
        decision.response == RESPONSE_ASK && !checking ? server_hold(server, host, request) : -1;
    if (!number || !gate_log(host, gate, &action, &decision))
        return NULL;
    json_t *reply = gate_decision_json(host->arena, &decision);
    if (number > 0)
        json_object_update_new(reply, json_pack("{s:I, s:s}", "pending", number, "prompt",
                                                gate_prompt(host->arena, gate, &action)));
    if (checking || decision.response != RESPONSE_RUN || action.kind != ACTION_EXEC ||
        server_execute(host, gate, server->command_line, &action, reply))
        return reply;
    json_decref(reply);
    return NULL;
}

static json_t *reply_to(struct server *server, struct host *host, json_t *request)
{
    if (!check_fields(host, request))
        return NULL;
    if (!json_field(request, "type"))
        report_error(host->report, NOWHERE, "a request is an object with a \"type\"");
    else if (!text_equal(json_field(request, "type"), "control"))
        return server_act(server, host, request, 0);
    else if (json_field(request, "line"))
        return server_control(server, host, json_field(request, "line"));
    else
        report_error(host->report, NOWHERE,
                     "a control request has a \"line\", such as \"/reload\"");
    return NULL;
}

/* False if the reply could not be written. `line` is NULL for one that was too long. */
static bool handle_line(struct server *server, const char *line, size_t size)
{
    struct arena arena = {.exhausted = server->lasting->arena->exhausted};
    struct report report = report_start(&arena, "bulle");
    struct host host = host_start(&report, server->lasting->environment);
    struct buffer text = {.arena = &arena};
    json_error_t problem = {.text = "the line is longer than 4 MiB"};
    json_t *request = line ? json_loadb(line, size, JSON_REJECT_DUPLICATES, &problem) : NULL;
    json_t *reply = request ? reply_to(server, &host, request) : NULL,
           *id = json_object_get(request, "id");
    if (!reply)
        reply = json_pack("{s:o}", "error",
                          json_text(&arena, request ? text_trim(&arena, buffer_text(&report.text))
                                                    : problem.text));
    json_object_set(reply, "id", id ? id : json_null());
    json_add_line(&text, reply);
    json_decref(request);
    bool written = write_all(STDOUT_FILENO, text.bytes, text.size);
    arena_release(&arena);
    return written;
}

static void serve_lines(struct server *server, char *line)
{
    for (int byte = 0; byte != EOF;) {
        size_t size = 0;
        while ((byte = getchar_unlocked()) != EOF && byte != '\n')
            if (size++ < LONGEST_LINE)
                line[size - 1] = (char)byte;
        bool blank = size == 0 || (size == 1 && *line == '\r');
        if (!blank && !handle_line(server, size <= LONGEST_LINE ? line : NULL, size))
            return;
    }
}

int gate_serve(struct host *host, struct command_line *line)
{
    struct server *server = ARENA_NEW(host->arena, struct server);
    server->lasting = host;
    server->command_line = line;
    if (!(server->current = server_compile(server, host, &(text_list){0})))
        return 0;
    report_flush(host->report);
    /* Not from the arena, which would touch every page of it. */
    char *buffer = malloc(LONGEST_LINE);
    if (buffer)
        serve_lines(server, buffer);
    free(buffer);
    for (size_t i = 0; i < SERVER_MOST_PENDING; i++)
        json_decref(server->pending[i].request);
    server_discard(server->current);
    server_discard(server->proposed);
    return 0;
}
