/* The values of resource limits. "0" is valid in every unit. */
#pragma once

#include "stub/system/containers/text.h"

enum quantity_unit {
    QUANTITY_MILLISECONDS,
    QUANTITY_SECONDS,
    QUANTITY_BYTES,
    QUANTITY_PERCENT,
    QUANTITY_COUNT
};

/* A fraction of the unit rounds up. False if the text is malformed or the value is above `most`. */
bool quantity_parse(const char *text, enum quantity_unit unit, uint64_t most, uint64_t *value);
/* The shortest exact spelling. */
const char *quantity_format(struct arena *arena, uint64_t value, enum quantity_unit unit);
/* What a value should look like, for an error message. */
const char *quantity_form(enum quantity_unit unit);
