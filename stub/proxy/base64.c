#include "stub/proxy/base64.h"

#include <stdint.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_encode(struct span bytes, struct queue *out)
{
    for (size_t done = 0; done < bytes.size; done += 3) {
        char group[] = "====";
        uint32_t bits = 0;
        size_t size = bytes.size - done < 3 ? bytes.size - done : 3;
        for (size_t i = 0; i < size; i++)
            bits |= (uint32_t)(uint8_t)bytes.at[done + i] << (16 - 8 * i);
        for (size_t i = 0; i <= size; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        queue_add_text(out, group);
    }
}

bool base64_decode(struct span text, struct queue *out)
{
    uint32_t bits = 0, count = 0;
    while (text.size && text.at[text.size - 1] == '=')
        text.size--;
    for (size_t i = 0; i < text.size; i++) {
        const char *digit = memchr(digits, text.at[i], sizeof digits - 1);
        if (!digit)
            return false;
        bits = bits << 6 | (uint32_t)(digit - digits);
        if ((count += 6) >= 8)
            queue_add(out, (struct span){&(char){(char)(bits >> (count -= 8))}, 1});
    }
    return true;
}
