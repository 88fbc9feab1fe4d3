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
/* Its two halves, for a caller that changes the policy between them. */
bool compile_merge(struct host *host, const struct request *request, enum purpose purpose,
                   struct compilation *result);
bool compile_merged(struct host *host, const struct request *request, enum purpose purpose,
                    struct compilation *result);
