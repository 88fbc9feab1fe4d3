#include "grammar/base/report.h"

#include <stdio.h>

enum { MOST_ERRORS = 20, EXCERPT_BEFORE = 80, EXCERPT_AFTER = 120 };

struct report report_start(struct arena *arena, const char *program)
{
    return (struct report){.arena = arena, .program = program, .text.arena = arena};
}

static size_t count_characters(const char *from, const char *to)
{
    size_t count = 0;
    for (; from < to; from++)
        count += ((uint8_t)*from & 0xC0) != 0x80;
    return count;
}

static const char *line_start(struct location where)
{
    const char *start = where.source->text + where.offset;
    while (start > where.source->text && start[-1] != '\n')
        start--;
    bool marked = where.offset >= 3 && text_starts_with(start, "\xEF\xBB\xBF");
    return start == where.source->text && marked ? start + 3 : start;
}

static const char *printable(struct arena *arena, const char *from, const char *to)
{
    char *text = text_copy(arena, from, (size_t)(to - from));
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return text_escape(arena, text);
}

static void add_excerpt(struct report *report, struct location where)
{
    const char *at = where.source->text + where.offset, *start = line_start(where);
    const char *end = at + strcspn(at, "\r\n");
    start = at - start > EXCERPT_BEFORE ? at - EXCERPT_BEFORE : start;
    end = end - at > EXCERPT_AFTER ? at + EXCERPT_AFTER : end;
    const char *before = printable(report->arena, start, at);
    buffer_format(&report->text, "%5u | %s%s\n      | %*s^", where.line, before,
                  printable(report->arena, at, end),
                  (int)count_characters(before, before + strlen(before)), "");
    size_t width = count_characters(at, where.size < (size_t)(end - at) ? at + where.size : end);
    for (size_t i = 1; i < width; i++)
        buffer_add_char(&report->text, '~');
    buffer_add_char(&report->text, '\n');
}

static void add_message(struct report *report, struct location where, const char *colour,
                        const char *level, const char *message)
{
    if (where.source)
        buffer_format(&report->text, "%s:%u:%zu: ", text_escape(report->arena, where.source->name),
                      where.line,
                      count_characters(line_start(where), where.source->text + where.offset) + 1);
    else
        buffer_format(&report->text, "%s: ", report->program);
    buffer_format(&report->text, "%s%s:%s %s\n", report->colour ? colour : "", level,
                  report->colour ? "\033[0m" : "", text_escape(report->arena, message));
}

static void add_error(struct report *report, int status, struct location where, const char *message)
{
    if (!report->status) {
        report->status = status;
        report->first_error = message;
    }
    if (!(report->hinting = ++report->errors <= MOST_ERRORS))
        return;
    add_message(report, where, "\033[1;31m", "error", message);
    if (where.source && !where.source->secret)
        add_excerpt(report, where);
}

#define FORMAT_MESSAGE(message)                                                                    \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    const char *const message = text_format_list(report->arena, format, arguments);                \
    va_end(arguments)

bool report_error(struct report *report, struct location where, const char *format, ...)
{
    FORMAT_MESSAGE(message);
    add_error(report, REPORT_BAD_INPUT, where, message);
    return false;
}

bool report_failure(struct report *report, int status, struct location where, const char *format,
                    ...)
{
    FORMAT_MESSAGE(message);
    add_error(report, status, where, message);
    return false;
}

bool report_hint(struct report *report, const char *format, ...)
{
    FORMAT_MESSAGE(message);
    if (report->hinting)
        buffer_format(&report->text, "      %s\n", text_escape(report->arena, message));
    return false;
}

bool report_suggest(struct report *report, const char *word, const text_list *candidates)
{
    const char *nearest = text_nearest(word, candidates);
    if (nearest)
        return report_hint(report, "did you mean \"%s\"?", nearest);
    if (candidates->count && candidates->count <= 48)
        report_hint(report, "expected one of: %s", text_join(report->arena, candidates, ", "));
    return false;
}

void report_warning(struct report *report, struct location where, const char *format, ...)
{
    FORMAT_MESSAGE(message);
    report->hinting = true;
    add_message(report, where, "\033[1;33m", "warning", message);
}

void report_note(struct report *report, const char *format, ...)
{
    FORMAT_MESSAGE(message);
    if ((report->hinting = !report->omits_notes))
        add_message(report, NOWHERE, "\033[1m", "note", message);
}

void report_flush(struct report *report)
{
    if (report->text.size)
        fwrite(report->text.bytes, 1, report->text.size, stderr);
    report->text.size = 0;
}
