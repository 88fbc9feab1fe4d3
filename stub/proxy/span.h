/* Text that points into a message, and the queues that messages pass through. */
#pragma once

#include "stub/system/base64.h"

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

/* These three ignore case. */
static inline bool span_starts_with(struct span text, const char *start)
{
    return text.size >= strlen(start) && !strncasecmp(text.at, start, strlen(start));
}

static inline bool span_is(struct span text, const char *word)
{
    return text.size == strlen(word) && span_starts_with(text, word);
}

static inline bool span_contains(struct span text, const char *word)
{
    while (text.size && !span_starts_with(text, word))
        text = span_after(text, 1);
    return text.size;
}

static inline const char *span_find(struct span text, struct span wanted)
{
    return text.size ? memmem(text.at, text.size, wanted.at, wanted.size) : NULL;
}

/* Bytes are added at `end` and taken from `start`. What does not fit sets `overflowed`, so a writer
 * checks once, when it has finished. */
struct queue {
    char *bytes;
    size_t room, start, end;
    bool overflowed;
};

static inline struct span queue_content(const struct queue *queue)
{
    return (struct span){queue->bytes + queue->start, queue->end - queue->start};
}

static inline bool queue_is_empty(const struct queue *queue)
{
    return queue->start == queue->end;
}

static inline bool queue_reserve(struct queue *queue, size_t size)
{
    queue->overflowed |= size > queue->room - queue->end;
    return !queue->overflowed;
}

static inline void queue_add(struct queue *queue, struct span text)
{
    if (!queue_reserve(queue, text.size) || !text.size)
        return;
    memcpy(queue->bytes + queue->end, text.at, text.size);
    queue->end += text.size;
}

static inline void queue_add_text(struct queue *queue, const char *text)
{
    queue_add(queue, span_of(text));
}

static inline void queue_add_base64(struct queue *queue, struct span bytes)
{
    if (!queue_reserve(queue, base64_size(bytes.size)))
        return;
    base64_encode_into(bytes.at, bytes.size, queue->bytes + queue->end);
    queue->end += base64_size(bytes.size);
}

/* False if the text is not base64, or does not fit. Four characters give at most three bytes. */
static inline bool queue_add_decoded_base64(struct queue *queue, struct span text)
{
    size_t size = text.size;
    if (!queue_reserve(queue, size * 3 / 4) ||
        !base64_decode_into(text.at, &size, queue->bytes + queue->end))
        return false;
    queue->end += size;
    return true;
}

static inline void queue_take(struct queue *queue, size_t size)
{
    queue->start += size;
    if (queue_is_empty(queue))
        queue->start = queue->end = 0;
}

static inline void queue_clear(struct queue *queue)
{
    *queue = (struct queue){.bytes = queue->bytes, .room = queue->room};
}

static inline void queue_move_to_front(struct queue *queue)
{
    if (queue->start)
        memmove(queue->bytes, queue->bytes + queue->start, queue->end - queue->start);
    queue->end -= queue->start;
    queue->start = 0;
}
