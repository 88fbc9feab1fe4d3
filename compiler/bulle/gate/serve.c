/* The long-lived gate: one JSON request a line, and one reply for each, in order. A command that is
 * not concurrent holds up the requests after it. bulle-gate(1) has the protocol. */
#include "compiler/bulle/gate/server.h"
#include "compiler/host/write.h"
#include "stub/system/status.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

enum { LONGEST_LINE = 4 << 20, READ_SIZE = 64 << 10 };

struct input {
    char *bytes;
    size_t start, searched, end;
    bool is_too_long, has_ended;
    int error;
};

/* Where a request's arena returns to if memory runs out. */
static jmp_buf *out_of_memory;

static void abandon_request(void)
{
    longjmp(*out_of_memory, 1);
}

static void send_lines(struct server *server, const struct buffer *lines)
{
    if (!server->output_error && !write_all(STDOUT_FILENO, lines->bytes, lines->size))
        server->output_error = errno;
}

static void send_reply(struct server *server, json_t *reply)
{
    struct arena arena = {.exhausted = server->lasting->arena->exhausted};
    struct buffer line = {.arena = &arena};
    json_add_line(&line, reply);
    send_lines(server, &line);
    arena_release(&arena);
}

static json_t *error_reply(const struct server *server, const char *text)
{
    struct arena arena = {.exhausted = server->lasting->arena->exhausted};
    /* jansson has no message for an allocation that failed. */
    json_t *reply =
        json_pack("{s:o}", "error",
                  json_text(&arena, *text ? text : "there is not enough memory for this request"));
    arena_release(&arena);
    return reply;
}

static json_t *reply_or_error(struct server *server, struct arena *arena, json_t *request)
{
    jmp_buf here;
    out_of_memory = &here;
    if (setjmp(here))
        return error_reply(server, "");
    struct report report = report_start(arena, "bulle");
    struct host host = host_start(&report, server->lasting->environment);
    json_t *reply = server_reply_to(server, &host, request);
    return reply ? reply : error_reply(server, text_trim(arena, buffer_text(&report.text)));
}

/* `line` is NULL for one that was too long. */
static void handle_line(struct server *server, const char *line, size_t size)
{
    struct arena arena = {.exhausted = abandon_request};
    json_error_t problem = {.text = "the line is longer than 4 MiB"};
    json_t *request = line ? json_loadb(line, size, JSON_REJECT_DUPLICATES, &problem) : NULL,
           *id = json_object_get(request, "id");
    json_t *reply =
        request ? reply_or_error(server, &arena, request) : error_reply(server, problem.text);
    arena_release(&arena);
    json_object_set_new(reply, "schema", json_integer(1));
    json_object_set(reply, "id", id ? id : json_null());
    json_decref(request);
    if (server->awaited)
        server->awaited->reply = reply;
    else
        send_reply(server, reply);
}

/* False if no whole line is there. */
static bool handle_next_line(struct server *server, struct input *input)
{
    char *line = input->bytes + input->start,
         *end = memchr(input->bytes + input->searched, '\n', input->end - input->searched);
    input->searched = end ? (size_t)(end + 1 - input->bytes) : input->end;
    if (!end && !(input->has_ended && (input->end > input->start || input->is_too_long)))
        return false;
    size_t size = end ? (size_t)(end - line) : input->end - input->start;
    bool is_too_long = input->is_too_long || size > LONGEST_LINE;
    if (is_too_long || size > (*line == '\r'))
        handle_line(server, is_too_long ? NULL : line, size);
    input->start = input->searched;
    input->is_too_long = false;
    return true;
}

static void read_more(struct input *input)
{
    if (input->end - input->start > LONGEST_LINE) {
        input->is_too_long = true;
        input->start = input->end;
    }
    if (input->start)
        memmove(input->bytes, input->bytes + input->start, input->end - input->start);
    input->searched = input->end -= input->start;
    input->start = 0;
    ssize_t size = read(STDIN_FILENO, input->bytes + input->end, READ_SIZE);
    input->end += size > 0 ? (size_t)size : 0;
    input->error = size < 0 && errno != EAGAIN && errno != EINTR ? errno : 0;
    input->has_ended = size == 0 || input->error;
}

static void finish(struct server *server, struct execution *execution)
{
    json_t *reply = execution->is_concurrent
                        ? json_pack("{s:i, s:s, s:O}", "schema", 1, "event", "exited", "id",
                                    json_object_get(execution->request, "id"))
                        : json_incref(execution->reply);
    json_object_update_new(reply, execution_result(execution));
    server_forget(server, execution);
    send_reply(server, reply);
}

static void take_events(struct server *server, const struct pollfd *events)
{
    struct arena arena = {.exhausted = server->lasting->arena->exhausted};
    /* From the last, since one that ends gives its place to the last. */
    for (size_t i = server->running_count; i--;) {
        struct execution *execution = server->running[i];
        struct buffer lines = {.arena = &arena};
        execution_take_events(execution, events + i * EXECUTION_EVENT_COUNT, &lines);
        send_lines(server, &lines);
        if (execution->channel < 0)
            finish(server, execution);
    }
    arena_release(&arena);
}

static void wait_for_events(struct server *server, struct input *input, bool has_more_lines)
{
    enum { REQUESTS, REPLIES, COMMANDS };
    struct pollfd events[COMMANDS + SERVER_MOST_RUNNING * EXECUTION_EVENT_COUNT];
    bool wants_input = !has_more_lines && !server->awaited && !input->has_ended,
         has_work = has_more_lines && !server->awaited;
    events[REQUESTS] = (struct pollfd){wants_input ? STDIN_FILENO : -1, POLLIN, 0};
    events[REPLIES] = (struct pollfd){server->running_count ? STDOUT_FILENO : -1, 0, 0};
    for (size_t i = 0; i < server->running_count; i++) {
        execution_list_events(server->running[i], events + COMMANDS + i * EXECUTION_EVENT_COUNT);
        has_work |= server->running[i]->channel < 0;
    }
    if (poll(events, (nfds_t)(COMMANDS + server->running_count * EXECUTION_EVENT_COUNT),
             has_work ? 0 : -1) < 0)
        return;
    if (events[REPLIES].revents & (POLLERR | POLLHUP))
        server->output_error = EPIPE;
    if (events[REQUESTS].revents)
        read_more(input);
    take_events(server, events + COMMANDS);
}

static void serve_lines(struct server *server, struct input *input)
{
    while (!server->output_error) {
        bool has_more_lines = server->awaited || handle_next_line(server, input);
        if (!has_more_lines && input->has_ended && !server->running_count)
            return;
        has_more_lines &= input->searched < input->end || input->has_ended;
        if (!has_more_lines || server->running_count)
            wait_for_events(server, input, has_more_lines);
    }
}

static void ignore_signal(int number)
{
    (void)number;
}

int gate_serve(struct host *host, struct command_line *line)
{
    struct server *server = ARENA_NEW(host->arena, struct server);
    server->lasting = host;
    server->command_line = line;
    server->directory = host_absolute(host, "");
    if (!(server->current = server_compile(server, host, &(text_list){0})))
        return 0;
    report_flush(host->report);
    /* A command may close its input. SIG_IGN would be inherited. */
    signal(SIGPIPE, ignore_signal);
    /* Not from the arena, which would touch every page of it. */
    struct input input = {.bytes = calloc(LONGEST_LINE + READ_SIZE, 1)};
    if (input.bytes)
        serve_lines(server, &input);
    else
        host->arena->exhausted();
    free(input.bytes);
    while (server->running_count)
        server_forget(server, server->running[0]);
    for (size_t i = 0; i < SERVER_MOST_PENDING; i++)
        json_decref(server->pending[i].request);
    server_discard(server->current);
    server_discard(server->proposed);
    if (input.error)
        report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot read a request: %s",
                       strerror(input.error));
    if (server->output_error)
        report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot write a reply: %s",
                       strerror(server->output_error));
    return 0;
}
