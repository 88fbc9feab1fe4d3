#include "stub/system/events.h"

#include "stub/blob/format.h"
#include "stub/system/containers/utf8.h"
#include "stub/system/status.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A pipe takes this much in one piece, so many launches can share one. */
enum { LINE_SIZE = 4096, LONGEST_TEXT = 1024 };

struct line {
    char text[LINE_SIZE];
    size_t size;
};

__attribute__((format(printf, 2, 3))) static void add(struct line *line, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    format_list(line->text + line->size, sizeof line->text - line->size, pattern, arguments);
    va_end(arguments);
    line->size += strlen(line->text + line->size);
}

/* A control character, or a byte that is not UTF-8, becomes a question mark. */
static void add_text(struct line *line, const char *key, const char *text)
{
    add(line, *text ? ",\"%s\":\"" : ",\"%s\":null", key);
    for (size_t at = 0, length; text[at] && at < LONGEST_TEXT; at += length ? length : 1) {
        uint32_t character = 0;
        char piece[5] = {'?'};
        length = text_decode_utf8(text + at, sizeof piece, &character);
        if (length && character >= ' ')
            memcpy(piece, text + at, length);
        add(line, *piece == '"' || *piece == '\\' ? "\\%s" : "%s", piece);
    }
    add(line, "%s", *text ? "\"" : "");
}

static void begin(struct line *line, const char *name)
{
    line->size = 0;
    add(line, "{\"schema\":1,\"event\":\"%s\"", name);
}

static bool finish(struct line *line, int descriptor)
{
    add(line, "}\n");
    while (write(descriptor, line->text, line->size) < 0)
        if (errno != EINTR &&
            (errno != EAGAIN || poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1) < 0))
            return false;
    return true;
}

bool event_write_refusal_json(int descriptor, int status, const char *message)
{
    struct line line;
    begin(&line, "refused");
    add(&line, ",\"status\":%u", (unsigned)status);
    add_text(&line, "message", message);
    return finish(&line, descriptor);
}

static void add_digits(struct line *line, uint64_t number)
{
    if (number >= 10)
        add_digits(line, number / 10);
    add(line, "%u", (unsigned)(number % 10));
}

static void add_number(struct line *line, const char *key, bool has_one, uint64_t number)
{
    add(line, has_one ? ",\"%s\":" : ",\"%s\":null", key);
    if (has_one)
        add_digits(line, number);
}

int event_exit_status(const struct event *exited)
{
    if (*exited->message || exited->timed_out)
        return exited->timed_out ? STATUS_TIMEOUT : STATUS_SETUP;
    return WIFEXITED(exited->status) ? WEXITSTATUS(exited->status) : 128 + WTERMSIG(exited->status);
}

static void add_exit(struct line *line, const struct event *event)
{
    add_number(line, "status", true, (unsigned)event_exit_status(event));
    add_number(line, "exit_code", WIFEXITED(event->status), (unsigned)WEXITSTATUS(event->status));
    add_number(line, "signal", WIFSIGNALED(event->status), (unsigned)WTERMSIG(event->status));
    add(line, ",\"timed_out\":%s,\"out_of_memory\":%s", event->timed_out ? "true" : "false",
        event->out_of_memory ? "true" : "false");
    add_text(line, "error", event->message);
    add_number(line, "denied_count", true, event->denied_count);
    add_number(line, "wall_microseconds", true, event->wall_microseconds);
    add_number(line, "user_microseconds", true, event->user_microseconds);
    add_number(line, "system_microseconds", true, event->system_microseconds);
    add_number(line, "peak_memory_bytes", true, event->peak_memory_bytes);
}

bool event_write_json(int descriptor, const struct event *event)
{
    struct line line;
    switch (event->kind) {
    case EVENT_REFUSED:
        return event_write_refusal_json(descriptor, event->status, event->message);
    case EVENT_STARTED:
        begin(&line, "started");
        add_text(&line, "digest", event->digest);
        add_number(&line, "pid", true, (unsigned)event->process);
        break;
    case EVENT_DENIED:
        begin(&line, "denied");
        add_text(&line, "host", event->host);
        add_number(&line, "port", event->port, event->port);
        add_text(&line, "private_address", event->address);
        add_text(&line, "message", event->message);
        break;
    case EVENT_EXITED:
        begin(&line, "exited");
        add_exit(&line, event);
        break;
    case EVENT_NOTE:
        return true;
    }
    return finish(&line, descriptor);
}
