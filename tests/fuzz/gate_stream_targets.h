/* The gate as its callers meet it, from the bytes that they send to those that they get back. */
#pragma once

#include "tests/fuzz/targets.h"

/* All of a served gate's input. The first form feed stands for almost 4 MiB of blanks. */
bool fuzz_served_lines(struct report *report, const struct source *source);
/* A control command on each line, such as "/reload". */
bool fuzz_control_lines(struct report *report, const struct source *source);
/* All of the hook's input. */
bool fuzz_hook_input(struct report *report, const struct source *source);
