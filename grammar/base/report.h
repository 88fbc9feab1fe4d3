/* Diagnostics. They are collected as text, and the program decides where they go. Whatever is
 * formatted into one is escaped, so a hostile file name cannot write to the terminal. */
#pragma once

#include "stub/system/containers/text.h"

struct source {
    const char *name;
    const char *text; /* has a NUL after it */
    size_t size;
    bool secret; /* errors must not show its lines */
};

/* The zero value is "nowhere": the command line, or the program itself. */
struct location {
    const struct source *source;
    uint32_t line, offset, size;
};

#define NOWHERE ((struct location){0})

/* A source's author made a mistake. This is also the exit status for it. */
enum { REPORT_BAD_INPUT = 2 };

struct report {
    struct arena *arena;
    const char *program;
    struct buffer text;
    int status;              /* the first error's exit status, or 0 */
    const char *first_error; /* or NULL */
    unsigned errors;
    bool colour, omits_notes;
    bool hinting; /* the last message was kept, so its hints are too */
};

struct report report_start(struct arena *arena, const char *program);

/* These return false, so that a failing function can end with `return report_error(...)`. */
bool report_error(struct report *report, struct location where, const char *format, ...)
    PRINTF_LIKE(3);
bool report_failure(struct report *report, int status, struct location where, const char *format,
                    ...) PRINTF_LIKE(4);
/* Adds a line of advice below the last message. */
bool report_hint(struct report *report, const char *format, ...) PRINTF_LIKE(2);
/* Adds "did you mean", or else the choices if they are few. */
bool report_suggest(struct report *report, const char *word, const text_list *candidates);

void report_warning(struct report *report, struct location where, const char *format, ...)
    PRINTF_LIKE(3);
void report_note(struct report *report, const char *format, ...) PRINTF_LIKE(2);

/* Writes what has been collected to standard error, and forgets it. */
void report_flush(struct report *report);
