/* The targets for what is shipped to a team: a blob, its signature, and a review's comment. */
#pragma once

#include "tests/fuzz/targets.h"

/* The input's length and checksum are repaired. */
bool fuzz_blob(struct report *report, const struct source *source);
/* The input is a .sig file, a form feed, and the allowed signers. */
bool fuzz_signature(struct report *report, const struct source *source);
/* The input is text from a blob. It is taken if it can be shown unchanged. */
bool fuzz_markdown(struct report *report, const struct source *source);
