/* The whole compiler, from a request to a blob. */
#pragma once

#include "compiler/emit/emit.h"

struct compilation {
    struct policy policy;
    struct resolution resolution;
    struct blob blob;
};

/* `request` may be NULL, for one whose error has been reported. */
bool compile(struct host *host, const struct policy_request *request, struct compilation *result);

/* Its two halves. The second is also all that linking does, with the sections that it keeps in
 * `copied`; for any other caller that is NULL. */
bool compile_merge(struct host *host, const struct policy_request *request, struct policy *policy);
bool compile_policy(struct host *host, const struct policy *policy,
                    const struct copied_sections *copied, struct compilation *result);
