/* The whole compiler, from a command line to a blob. */
#pragma once

#include "compiler/resolve/resolution.h"

struct compilation {
    struct config config;
    struct policy policy;
    struct resolution resolution;
    struct blob blob;
};

bool compile(struct host *host, const struct request *request, enum purpose purpose,
             struct compilation *result);
