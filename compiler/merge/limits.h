/* The resource limits, in the order of enum blob_limit. */
#pragma once

#include "compiler/source/layer.h"
#include "grammar/quantity/quantity.h"
#include "stub/blob/blob.h"

struct limit_type {
    enum setting_key key;
    enum quantity_unit unit;
    uint64_t most;
};

extern const struct limit_type limit_types[BLOB_LIMIT_COUNT];
