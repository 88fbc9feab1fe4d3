/* The whole compiler, from a command line to a blob. */
#pragma once

#include "compiler/resolve/resolution.h"

struct compilation {
    struct config config;
    struct policy policy;
    struct resolution resolution;
    struct buffer bytes;
    struct blob blob; /* those bytes, through the stub's own reader */
};

bool compile(struct host *host, const struct request *request, enum purpose purpose,
             struct compilation *result);
