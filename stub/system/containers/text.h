/* Strings in an arena: copying, building, splitting, and making them safe to print. */
#pragma once

#include "stub/system/containers/arena.h"
#include "stub/system/containers/utf8.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef LIST(const char *) text_list;

/* Bytes that carry their length, and always have a NUL after them. */
struct buffer {
    struct arena *arena;
    char *bytes;
    size_t size, capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char character);
void buffer_add_utf8(struct buffer *buffer, uint32_t code_point);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
const char *buffer_text(const struct buffer *buffer);

char *text_copy(struct arena *arena, const char *bytes, size_t size);
char *text_duplicate(struct arena *arena, const char *text);
/* What comes before the first of the bytes in `stops`, or else all of it. */
char *text_until(struct arena *arena, const char *text, const char *stops);
char *text_concat(struct arena *arena, const char *first, const char *second);
const char *text_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
const char *text_format_list(struct arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Empty pieces are kept. */
text_list text_split(struct arena *arena, const char *text, char separator);
const char *text_join(struct arena *arena, const text_list *list, const char *separator);
const char *text_trim(struct arena *arena, const char *text);
bool text_list_has(const text_list *list, const char *text);
/* `texts` ends with NULL, as TEXTS makes it. */
bool text_is_among(const char *text, const char *const *texts);
/* Sorts by byte value and drops repeats. */
void text_list_sort(text_list *list);

/* Spells out, as \xNN, whatever a terminal would act on or hide: controls, bidirectional marks
 * and malformed UTF-8. Returns `text` itself when there is none. */
const char *text_escape(struct arena *arena, const char *text);
/* Quotes a word for a POSIX shell, if it needs it. */
const char *text_shell_quote(struct arena *arena, const char *word);
const char *text_shell_line(struct arena *arena, const text_list *words);

/* Returns the candidate that `word` most likely misspells, or NULL. */
const char *text_nearest(const char *word, const text_list *candidates);

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* 3 if the text starts with UTF-8's byte order mark, or else 0. */
static inline size_t text_byte_order_mark_size(const char *text)
{
    return text_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
}

static inline bool text_ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(text), tail = strlen(suffix);
    return size >= tail && text_equal(text + size - tail, suffix);
}

/* Adds one line of output. All of it is escaped, so the arguments may be anyone's text. */
void buffer_add_line(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
