/* What the proxy refused during a run. Each is reported as it happens if the status is wanted, and
 * is otherwise listed once when the run ends. */
#pragma once

#include "stub/supervisor/messages.h"
#include "stub/supervisor/path_list.h"

struct refusals {
    struct path_list *lines; /* newest first */
    unsigned count, total;   /* of those, and of all refusals with their repeats */
    bool has_more;
    int session; /* the link to a session's launcher, which gets them all instead; or 0 */
};

void refusals_add(struct refusals *refusals, const struct message *message);
void refusals_print(const struct refusals *refusals);
