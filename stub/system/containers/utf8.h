/* Apart from the rest of text.h, since it needs no heap and the stub uses it too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns the length of the well-formed UTF-8 sequence at `bytes`, or 0. */
size_t text_decode_utf8(const char *bytes, size_t size, uint32_t *code_point);
