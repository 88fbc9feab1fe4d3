#include "compiler/bulle/gate/execute.h"

#include "stub/system/base64.h"
#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_KEPT = 4 << 20, READ_SIZE = 64 << 10, LAST_READS = 32 };
enum { CHANNEL, INPUT, OUTPUTS };

static void close_once(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static bool read_options(struct host *host, json_t *request, struct execution *execution)
{
    const char *input = json_field(request, "stdin"), *encoding = json_field(request, "encoding");
    execution->is_streamed = json_is_true(json_object_get(request, "stream"));
    execution->is_concurrent = gate_request_is_concurrent(request);
    execution->is_base64 = encoding && text_equal(encoding, "base64");
    if (encoding && !execution->is_base64 && !text_equal(encoding, "text"))
        return report_error(host->report, NOWHERE, "\"encoding\" must be \"text\" or \"base64\"");
    buffer_add_text(&execution->input, input ? input : "");
    return !execution->is_base64 ||
           base64_decode_into(input, &execution->input.size, execution->input.bytes) ||
           report_error(host->report, NOWHERE, "\"stdin\" is not base64");
}

/* Our end is the one at `ours`, and never blocks. */
static bool open_pipe(int ours, int *our_end, int *their_end)
{
    int ends[2];
    if (pipe(ends) < 0)
        return false;
    *our_end = ends[ours];
    *their_end = ends[!ours];
    return fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 && fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(*our_end, F_SETFL, O_NONBLOCK) == 0;
}

static bool open_streams(struct host *host, struct execution *execution, int theirs[3])
{
    return ((execution->input.size ? open_pipe(1, &execution->input_descriptor, &theirs[0])
                                   : (theirs[0] = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0) &&
            open_pipe(0, &execution->outputs[0].descriptor, &theirs[1]) &&
            open_pipe(0, &execution->outputs[1].descriptor, &theirs[2])) ||
           report_error(host->report, NOWHERE, "cannot start the command: %s", strerror(errno));
}

/* A program that is missing or may not run is the command's failure, as it is in a shell. */
static bool take_refusal(struct host *host, struct execution *execution,
                         const struct event *refusal)
{
    if (refusal->status != STATUS_NOT_FOUND && refusal->status != STATUS_NOT_EXECUTABLE)
        return report_error(host->report, NOWHERE, "the sandbox could not start: %s",
                            refusal->message);
    buffer_format(&execution->outputs[1].bytes, "bulle: %s\n", refusal->message);
    execution->end = (struct event){EVENT_EXITED, .status = refusal->status << 8};
    return true;
}

struct execution *execution_start(struct host *host, struct runner *runner, struct spawn spawn,
                                  json_t *request)
{
    struct event refusal;
    struct execution *execution = malloc(sizeof *execution);
    if (!execution) {
        report_error(host->report, NOWHERE, "out of memory");
        return NULL;
    }
    struct buffer empty = {.arena = &execution->arena};
    *execution =
        (struct execution){{.exhausted = host->arena->exhausted},
                           json_incref(request),
                           .channel = -1,
                           .input_descriptor = -1,
                           .input = empty,
                           .outputs = {{"stdout", -1, empty, false}, {"stderr", -1, empty, false}}};
    uint64_t timeout = (uint64_t)json_integer_value(json_object_get(request, "timeout_ms"));
    /* So that it cannot read the person's answers. */
    spawn.leaves_terminal = true;
    bool has_started =
        read_options(host, request, execution) && open_streams(host, execution, spawn.streams) &&
        ((execution->channel = runner_spawn(host, runner, &spawn, timeout, execution->is_concurrent,
                                            &refusal)) >= 0 ||
         take_refusal(host, execution, &refusal));
    for (size_t i = 0; i < COUNT_OF(spawn.streams); i++)
        close_once(&spawn.streams[i]);
    if (!has_started)
        execution_free(execution);
    return has_started ? execution : NULL;
}

void execution_list_events(const struct execution *execution, struct pollfd *events)
{
    events[CHANNEL] = (struct pollfd){execution->channel, POLLIN, 0};
    events[INPUT] = (struct pollfd){execution->input_descriptor, POLLOUT, 0};
    for (size_t i = 0; i < COUNT_OF(execution->outputs); i++)
        events[OUTPUTS + i] = (struct pollfd){execution->outputs[i].descriptor, POLLIN, 0};
}

static json_t *encode(struct arena *arena, bool as_base64, const char *bytes, size_t size)
{
    if (as_base64) {
        char *text = arena_allocate(arena, base64_size(size) + 1, 1);
        base64_encode_into(bytes, size, text);
        return json_string(text);
    }
    struct buffer text = {.arena = arena};
    for (size_t at = 0, length; at < size; at += length ? length : 1) {
        uint32_t ignored;
        length = text_decode_utf8(bytes + at, size - at, &ignored);
        buffer_add(&text, length ? bytes + at : "\xEF\xBF\xBD", length ? length : 3);
    }
    return json_stringn(buffer_text(&text), text.size);
}

/* The start of a character whose other bytes have not been read yet. */
static size_t unfinished_size(const struct buffer *text)
{
    uint32_t ignored;
    for (size_t size = 1; size <= 3 && size <= text->size; size++) {
        const char *start = text->bytes + text->size - size;
        if ((uint8_t)*start >= 0xC0)
            return text_decode_utf8(start, size, &ignored) ? 0 : size;
    }
    return 0;
}

static void stream(const struct execution *execution, struct captured_stream *output,
                   struct buffer *lines)
{
    struct buffer *bytes = &output->bytes;
    size_t held = execution->is_base64 || output->descriptor < 0 ? 0 : unfinished_size(bytes);
    if (!execution->is_streamed || bytes->size == held)
        return;
    json_add_line(
        lines,
        json_pack("{s:i, s:s, s:O, s:s, s:o}", "schema", 1, "event", "output", "id",
                  json_object_get(execution->request, "id"), "stream", output->name, "data",
                  encode(lines->arena, execution->is_base64, bytes->bytes, bytes->size - held)));
    memmove(bytes->bytes, bytes->bytes + bytes->size - held, held + 1);
    bytes->size = held;
}

static bool take_output(struct captured_stream *output)
{
    char bytes[READ_SIZE];
    ssize_t size = output->descriptor < 0 ? 0 : read(output->descriptor, bytes, sizeof bytes);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
        close_once(&output->descriptor);
    if (size > 0 && !(output->is_cut |= output->bytes.size >= MOST_KEPT))
        buffer_add(&output->bytes, bytes, (size_t)size);
    return size > 0;
}

static void send_input(struct execution *execution)
{
    ssize_t size =
        write(execution->input_descriptor, execution->input.bytes + execution->input_sent,
              execution->input.size - execution->input_sent);
    execution->input_sent += size > 0 ? (size_t)size : 0;
    if (execution->input_sent == execution->input.size || (size < 0 && errno != EAGAIN))
        close_once(&execution->input_descriptor);
}

/* The keeper reports a timeout before it writes its line about it, since a full pipe could block
 * that. So we wait until it hangs up, and kill the front, which the command may have stopped. */
static void take_channel_event(struct execution *execution)
{
    if (execution->end.timed_out) {
        if (read(execution->channel, &(struct event){0}, sizeof(struct event)) <= 0)
            close_once(&execution->channel);
        return;
    }
    runner_next_event(execution->channel, &execution->end);
    if (execution->end.kind == EVENT_DENIED)
        buffer_add_line(&execution->outputs[1].bytes, "bulle: %s", execution->end.message);
    if (execution->end.timed_out)
        runner_kill(execution->channel);
    else if (execution->end.kind == EVENT_EXITED)
        close_once(&execution->channel);
}

void execution_take_events(struct execution *execution, const struct pollfd *events,
                           struct buffer *lines)
{
    if (events[INPUT].revents)
        send_input(execution);
    if (events[CHANNEL].revents)
        take_channel_event(execution);
    for (size_t i = 0; i < COUNT_OF(execution->outputs); i++) {
        struct captured_stream *output = &execution->outputs[i];
        /* A daemon may keep the pipes open, so at the end only what they hold is read. */
        int reads = execution->channel < 0 ? LAST_READS : events[OUTPUTS + i].revents != 0;
        while (reads-- && take_output(output))
            ;
        if (execution->channel < 0)
            close_once(&output->descriptor);
        stream(execution, output, lines);
    }
}

json_t *execution_result(const struct execution *execution)
{
    const struct event *end = &execution->end;
    struct arena *arena = execution->input.arena;
    json_t *result =
        json_pack("{s:i, s:o, s:b, s:b, s:b}", "exit_code", event_exit_status(end), "signal",
                  WIFSIGNALED(end->status) ? json_integer(WTERMSIG(end->status)) : json_null(),
                  "timed_out", end->timed_out, "cancelled", execution->is_cancelled, "truncated",
                  execution->outputs[0].is_cut || execution->outputs[1].is_cut);
    if (*end->message && !execution->is_cancelled)
        json_object_set_new(result, "error", json_text(arena, end->message));
    for (size_t i = 0; i < COUNT_OF(execution->outputs) && !execution->is_streamed; i++) {
        const struct captured_stream *output = &execution->outputs[i];
        json_object_set_new(
            result, output->name,
            encode(arena, execution->is_base64, output->bytes.bytes, output->bytes.size));
    }
    return result;
}

void execution_free(struct execution *execution)
{
    close_once(&execution->channel);
    close_once(&execution->input_descriptor);
    for (size_t i = 0; i < COUNT_OF(execution->outputs); i++)
        close_once(&execution->outputs[i].descriptor);
    json_decref(execution->request);
    json_decref(execution->reply);
    arena_release(&execution->arena);
    free(execution);
}
