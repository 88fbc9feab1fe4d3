/* What the seccomp filters refuse. Used at build time only. */
#pragma once

#include "compiler/emit/filters.h"

#include <seccomp.h>

/* Calls from this one up have the same number everywhere, and an older libseccomp does not know
 * them. It cannot take a bare number for another architecture either, so we test these ourselves.
 */
enum { FILTER_FIRST_RECENT_CALL = 451 };

struct filter_draft {
    scmp_filter_ctx context;
    bool refuses_recent[FILTER_LAST_CALL + 1];
    bool excepts_route_sockets; /* from the rules that refuse sockets */
    bool failed;
};

void filter_rules_add(struct filter_draft *draft, unsigned traits, unsigned abi);
const char *filter_recent_name(unsigned number);
