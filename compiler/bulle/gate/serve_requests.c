/* What the served gate answers to a request. Only one of the type "control" ever reaches control.c.
 */
#include "compiler/bulle/gate/server.h"
#include "grammar/address/address.h"

enum field_type { ANY, BOOLEAN, STRING, PATH, MILLISECONDS };

static bool has_type(const json_t *value, enum field_type type)
{
    static const json_int_t longest_timeout = (json_int_t)1 << 40;
    switch (type) {
    case BOOLEAN:
        return json_is_boolean(value);
    case STRING:
        return json_is_string(value);
    case PATH:
        return json_is_string(value) && json_string_length(value) < BLOB_PATH_SIZE;
    case MILLISECONDS:
        return json_integer_value(value) > 0 && json_integer_value(value) < longest_timeout;
    default:
        return true;
    }
}

/* A field that was ignored could turn a question, such as "check": "true", into a run. */
static bool check_field(struct host *host, const char *name, const json_t *value)
{
    static const char *const expected[] = {[BOOLEAN] = "true or false",
                                           [STRING] = "a string",
                                           [PATH] = "a string of less than 4096 bytes",
                                           [MILLISECONDS] = "a whole number above 0"};
    static const struct {
        const char *name;
        enum field_type type;
    } fields[] = {{"id", ANY},
                  {"type", STRING},
                  {"command", ANY},
                  {"ask", BOOLEAN},
                  {"check", BOOLEAN},
                  {"path", PATH},
                  {"cwd", PATH},
                  {"change", STRING},
                  {"address", STRING},
                  {"protocol", STRING},
                  {"description", STRING},
                  {"line", STRING},
                  {"concurrent", BOOLEAN},
                  {"stream", BOOLEAN},
                  {"stdin", STRING},
                  {"encoding", STRING},
                  {"timeout_ms", MILLISECONDS},
                  {"target", ANY}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (text_equal(fields[i].name, name))
            return json_is_null(value) || has_type(value, fields[i].type) ||
                   report_error(host->report, NOWHERE, "\"%s\" must be %s", name,
                                expected[fields[i].type]);
    return report_error(host->report, NOWHERE, "unknown field \"%.100s\"", name);
}

bool gate_request_is_concurrent(const json_t *request)
{
    return json_is_true(json_object_get(request, "concurrent")) ||
           json_is_true(json_object_get(request, "stream"));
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
    bool runs = !checking && decision.response == RESPONSE_RUN && action.kind == ACTION_EXEC;
    struct log_line logged;
    if (!number || (runs && !server_has_room_for(server, host, request)) ||
        !gate_log(host, gate, &action, &decision, &logged))
        return NULL;
    json_t *reply = gate_decision_json(host->arena, &decision);
    if (number > 0)
        json_object_update_new(reply, json_pack("{s:I, s:s}", "pending", number, "prompt",
                                                gate_prompt(host->arena, gate, &action)));
    if (runs && gate_request_is_concurrent(request))
        json_object_set_new(reply, "running", json_true());
    if (!runs || server_execute(server, host, request, &action, logged))
        return reply;
    json_decref(reply);
    return NULL;
}

json_t *server_reply_to(struct server *server, struct host *host, json_t *request)
{
    const char *name;
    json_t *value;
    json_object_foreach(request, name, value) if (!check_field(host, name, value)) return NULL;
    if (!json_field(request, "type"))
        report_error(host->report, NOWHERE, "a request is an object with a \"type\"");
    else if (text_equal(json_field(request, "type"), "cancel"))
        return server_cancel(server, host, request);
    else if (!text_equal(json_field(request, "type"), "control"))
        return server_act(server, host, request, 0);
    else if (json_field(request, "line"))
        return server_control(server, host, json_field(request, "line"));
    else
        report_error(host->report, NOWHERE,
                     "a control request has a \"line\", such as \"/reload\"");
    return NULL;
}
