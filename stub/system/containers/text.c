#include "stub/system/containers/text.h"

#include <stdio.h>

static char *buffer_extend(struct buffer *buffer, size_t size)
{
    if (!buffer->bytes || buffer->capacity - buffer->size <= size) {
        buffer->capacity = buffer->size * 2 + size + 32;
        char *larger = arena_allocate(buffer->arena, buffer->capacity, 1);
        buffer->bytes = buffer->bytes ? memcpy(larger, buffer->bytes, buffer->size) : larger;
    }
    buffer->size += size;
    buffer->bytes[buffer->size] = '\0';
    return buffer->bytes + buffer->size - size;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(buffer_extend(buffer, size), bytes, size);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char character)
{
    *buffer_extend(buffer, 1) = character;
}

void buffer_add_utf8(struct buffer *buffer, uint32_t code_point)
{
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    int extra = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    buffer_add_char(buffer, (char)(leads[extra] | code_point >> (6 * extra)));
    while (extra--)
        buffer_add_char(buffer, (char)(0x80 | (code_point >> (6 * extra) & 0x3F)));
}

__attribute__((format(printf, 2, 0))) static void
buffer_format_list(struct buffer *buffer, const char *format, va_list arguments)
{
    char small[256];
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(small, sizeof small, format, arguments);
    if (size >= (int)sizeof small)
        vsnprintf(buffer_extend(buffer, (size_t)size), (size_t)size + 1, format, again);
    else if (size > 0)
        buffer_add(buffer, small, (size_t)size);
    va_end(again);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->size ? buffer->bytes : "";
}

char *text_copy(struct arena *arena, const char *bytes, size_t size)
{
    return memcpy(arena_allocate(arena, size + 1, 1), bytes, size);
}

char *text_duplicate(struct arena *arena, const char *text)
{
    return text_copy(arena, text, strlen(text));
}

char *text_until(struct arena *arena, const char *text, const char *stops)
{
    return text_copy(arena, text, strcspn(text, stops));
}

char *text_concat(struct arena *arena, const char *first, const char *second)
{
    char *text = arena_allocate(arena, strlen(first) + strlen(second) + 1, 1);
    stpcpy(stpcpy(text, first), second);
    return text;
}

const char *text_format_list(struct arena *arena, const char *format, va_list arguments)
{
    struct buffer buffer = {.arena = arena};
    buffer_format_list(&buffer, format, arguments);
    return buffer_text(&buffer);
}

const char *text_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

text_list text_split(struct arena *arena, const char *text, char separator)
{
    text_list pieces = {0};
    for (const char *end; (end = strchr(text, separator)); text = end + 1)
        LIST_PUSH(arena, &pieces, text_copy(arena, text, (size_t)(end - text)));
    LIST_PUSH(arena, &pieces, text);
    return pieces;
}

const char *text_join(struct arena *arena, const text_list *list, const char *separator)
{
    struct buffer buffer = {.arena = arena};
    for (size_t i = 0; i < list->count; i++) {
        buffer_add_text(&buffer, i ? separator : "");
        buffer_add_text(&buffer, list->items[i]);
    }
    return buffer_text(&buffer);
}

const char *text_trim(struct arena *arena, const char *text)
{
    static const char blanks[] = " \t\r\n";
    text += strspn(text, blanks);
    size_t size = strlen(text);
    while (size && strchr(blanks, text[size - 1]))
        size--;
    return text[size] ? text_copy(arena, text, size) : text;
}

bool text_is_among(const char *text, const char *const *texts)
{
    while (*texts && !text_equal(*texts, text))
        texts++;
    return *texts != NULL;
}

bool text_list_has(const text_list *list, const char *text)
{
    LIST_EACH (item, list)
        if (text_equal(*item, text))
            return true;
    return false;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void text_list_sort(text_list *list)
{
    size_t kept = 0;
    LIST_SORT(list, compare_texts);
    LIST_EACH (item, list)
        if (!kept || !text_equal(*item, list->items[kept - 1]))
            list->items[kept++] = *item;
    list->count = kept;
}

static bool is_printable(uint32_t c)
{
    bool control = c < 0x20 || (c >= 0x7F && c < 0xA0);
    bool invisible = c == 0x061C || (c >= 0x200B && c <= 0x200F) || (c >= 0x2028 && c <= 0x202E) ||
                     (c >= 0x2060 && c <= 0x2069) || c == 0xFEFF;
    return !control && !invisible;
}

const char *text_escape(struct arena *arena, const char *text)
{
    struct buffer buffer = {.arena = arena};
    size_t size = strlen(text), copied = 0;
    for (size_t at = 0; at < size;) {
        uint32_t code_point = 0;
        size_t length = text_decode_utf8(text + at, size - at, &code_point);
        if (length && is_printable(code_point)) {
            at += length;
            continue;
        }
        buffer_add(&buffer, text + copied, at - copied);
        buffer_format(&buffer, "\\x%02x", (uint8_t)text[at]);
        copied = ++at;
    }
    if (!copied)
        return text;
    buffer_add_text(&buffer, text + copied);
    return buffer_text(&buffer);
}

const char *text_shell_quote(struct arena *arena, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,:/@%";
    if (*word && !word[strspn(word, plain)])
        return word;
    text_list pieces = text_split(arena, word, '\'');
    return text_format(arena, "'%s'", text_join(arena, &pieces, "'\\''"));
}

const char *text_shell_line(struct arena *arena, const text_list *words)
{
    text_list quoted = {0};
    LIST_EACH (word, words)
        LIST_PUSH(arena, &quoted, text_shell_quote(arena, *word));
    return text_join(arena, &quoted, " ");
}

enum { LONGEST_COMPARED = 48 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edit distance in half steps. Swapping two neighbours costs one and any other edit two, because
 * a swap is the likelier slip: "rxo" means "rox", not "ro". */
static size_t distance(const char *a, size_t rows, const char *b, size_t columns)
{
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = 2 * (i + j);
            if (i && j) {
                best = cost[i - 1][j - 1] + ((a[i - 1] | 0x20) == (b[j - 1] | 0x20) ? 0 : 2);
                best = least(best, least(cost[i - 1][j], cost[i][j - 1]) + 2);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = least(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *text_nearest(const char *word, const text_list *candidates)
{
    const char *nearest = NULL;
    size_t size = strlen(word), best = size > 4 ? 5 : 3;
    LIST_EACH (candidate, candidates) {
        if (size > LONGEST_COMPARED || strlen(*candidate) > LONGEST_COMPARED)
            continue;
        size_t cost = distance(word, size, *candidate, strlen(*candidate));
        if (cost < best) {
            best = cost;
            nearest = *candidate;
        }
    }
    return nearest;
}

void buffer_add_line(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_add_text(buffer,
                    text_escape(buffer->arena, text_format_list(buffer->arena, format, arguments)));
    buffer_add_char(buffer, '\n');
    va_end(arguments);
}
