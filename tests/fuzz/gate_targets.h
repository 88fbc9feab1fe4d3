/* The targets for what the gate reads. None of them runs a command. */
#pragma once

#include "tests/fuzz/targets.h"

/* The input is a file of rules, a form feed, and a command line. It is taken if a rule forbids it.
 */
bool fuzz_rule_matching(struct report *report, const struct source *source);
bool fuzz_served_request(struct report *report, const struct source *source);
bool fuzz_hook_event(struct report *report, const struct source *source);
/* Claude Code's settings.json. */
bool fuzz_hook_settings(struct report *report, const struct source *source);
/* What a confined command printed. It is taken if a denial in it is explained. */
bool fuzz_command_output(struct report *report, const struct source *source);
