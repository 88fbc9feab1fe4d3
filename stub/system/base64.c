#include "stub/system/base64.h"

#include <stdint.h>
#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_encode_into(const char *bytes, size_t size, char *text)
{
    for (size_t done = 0; done < size; done += 3) {
        uint32_t bits = 0;
        size_t count = size - done < 3 ? size - done : 3;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)(uint8_t)bytes[done + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            *text++ = (char)(i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
}

bool base64_decode_into(const char *text, size_t *size, char *bytes)
{
    uint32_t bits = 0, bit_count = 0;
    size_t length = *size;
    while (length && text[length - 1] == '=')
        length--;
    *size = 0;
    for (size_t i = 0; i < length; i++) {
        const char *digit = memchr(digits, text[i], sizeof digits - 1);
        if (!digit)
            return false;
        bits = bits << 6 | (uint32_t)(digit - digits);
        if ((bit_count += 6) >= 8)
            bytes[(*size)++] = (char)(bits >> (bit_count -= 8));
    }
    return true;
}
