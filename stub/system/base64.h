/* Base64 with padding (RFC 4648). The programs that need it do not all have OpenSSL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

static inline size_t base64_size(size_t byte_count)
{
    return (byte_count + 2) / 3 * 4;
}

/* Writes base64_size(size) characters, and no NUL. */
void base64_encode_into(const char *bytes, size_t size, char *text);
/* Writes fewer than `*size` bytes, and sets it to their count. False if the text is not base64. */
bool base64_decode_into(const char *text, size_t *size, char *bytes);
