/* What the proxy refused during a run, to be listed once when it ends. */
#pragma once

#include "stub/supervisor/messages.h"
#include "stub/supervisor/path_list.h"

struct refusals {
    struct path_list *lines; /* newest first */
    unsigned count;
    bool has_more;
};

void refusals_add(struct refusals *refusals, const struct message *message);
void refusals_print(const struct refusals *refusals);
