/* A formatter that knows %s and %u only, since the C library's would be a third of the stub. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* The result always ends with a NUL. False if it had to be cut. */
bool format(char *out, size_t room, const char *pattern, ...) __attribute__((format(printf, 3, 4)));
bool format_list(char *out, size_t room, const char *pattern, va_list arguments)
    __attribute__((format(printf, 3, 0)));
