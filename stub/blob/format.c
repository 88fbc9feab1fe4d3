#include "stub/blob/format.h"

bool format_list(char *out, size_t room, const char *pattern, va_list arguments)
{
    for (const char *last = out + room - 1; *pattern; pattern++) {
        char small[12] = {0}, *start = small + sizeof small - 1;
        const char *piece;
        if (*pattern != '%') {
            *--start = *pattern;
            piece = start;
        } else if (*++pattern == 's') {
            piece = va_arg(arguments, const char *);
        } else {
            unsigned number = va_arg(arguments, unsigned);
            do
                *--start = (char)('0' + number % 10);
            while (number /= 10);
            piece = start;
        }
        while (*piece && out < last)
            *out++ = *piece++;
        if (*piece)
            break;
    }
    *out = '\0';
    return !*pattern;
}

bool format(char *out, size_t room, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    bool whole = format_list(out, room, pattern, arguments);
    va_end(arguments);
    return whole;
}
