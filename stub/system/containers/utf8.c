#include "stub/system/containers/utf8.h"

size_t text_decode_utf8(const char *bytes, size_t size, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t value = (uint8_t)bytes[0];
    size_t length = value < 0x80 ? 1 : value < 0xC0 ? 0 : value < 0xE0 ? 2 : value < 0xF0 ? 3 : 4;
    if (!length || length > size || value > 0xF4)
        return 0;
    value &= length == 1 ? 0x7F : 0xFFU >> (length + 1);
    for (size_t i = 1; i < length; i++) {
        if (((uint8_t)bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | ((uint8_t)bytes[i] & 0x3FU);
    }
    *code_point = value;
    bool surrogate = value >= 0xD800 && value <= 0xDFFF;
    return value < smallest[length] || value > 0x10FFFF || surrogate ? 0 : length;
}
