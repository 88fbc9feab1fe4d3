/* The targets for what passes between a launcher, its clients and the reader of --status-fd. */
#pragma once

#include "tests/fuzz/targets.h"

/* The input's first byte is how many descriptors are sent with the rest. */
bool fuzz_launcher_request(struct report *report, const struct source *source);
/* The input is the record from its owner on. It is taken if it names a workspace. */
bool fuzz_session_record(struct report *report, const struct source *source);
/* The input is a denied host and its message. It is taken if the line gives it back unchanged. */
bool fuzz_status_line(struct report *report, const struct source *source);
