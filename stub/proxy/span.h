/* Text that points into a message, and the buffers that messages pass through. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

struct span {
    const char *at;
    size_t size;
};

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline struct span span_between(const void *start, const void *end)
{
    return (struct span){start, (size_t)((const char *)end - (const char *)start)};
}

static inline struct span span_after(struct span text, size_t size)
{
    return (struct span){text.at + size, text.size - size};
}

/* These two ignore case. */
static inline bool span_starts_with(struct span text, const char *start)
{
    return text.size >= strlen(start) && !strncasecmp(text.at, start, strlen(start));
}

static inline bool span_is(struct span text, const char *word)
{
    return text.size == strlen(word) && span_starts_with(text, word);
}

static inline const char *span_find(struct span text, struct span wanted)
{
    return text.size ? memmem(text.at, text.size, wanted.at, wanted.size) : NULL;
}

/* Bytes are added at `end` and taken from `start`. What does not fit sets `overflowed`, so a writer
 * checks once, when it has finished. */
struct buffer {
    char *bytes;
    size_t room, start, end;
    bool overflowed;
};

static inline struct span buffer_content(const struct buffer *buffer)
{
    return (struct span){buffer->bytes + buffer->start, buffer->end - buffer->start};
}

static inline bool buffer_is_empty(const struct buffer *buffer)
{
    return buffer->start == buffer->end;
}

static inline void buffer_add(struct buffer *buffer, struct span text)
{
    buffer->overflowed |= text.size > buffer->room - buffer->end;
    if (buffer->overflowed || !text.size)
        return;
    memcpy(buffer->bytes + buffer->end, text.at, text.size);
    buffer->end += text.size;
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, span_of(text));
}

static inline void buffer_take(struct buffer *buffer, size_t size)
{
    buffer->start += size;
    if (buffer_is_empty(buffer))
        buffer->start = buffer->end = 0;
}

static inline void buffer_clear(struct buffer *buffer)
{
    *buffer = (struct buffer){.bytes = buffer->bytes, .room = buffer->room};
}

static inline void buffer_move_to_front(struct buffer *buffer)
{
    if (buffer->start)
        memmove(buffer->bytes, buffer->bytes + buffer->start, buffer->end - buffer->start);
    buffer->end -= buffer->start;
    buffer->start = 0;
}
