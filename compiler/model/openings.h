/* What the sandbox does not stop. */
#pragma once

#include "stub/blob/blob.h"
#include "stub/system/containers/text.h"

/* On every kernel. `blob` may be NULL. */
text_list openings_always(struct arena *arena, const struct blob *blob);
/* On a kernel with this Landlock ABI, each with the version of Linux that closes it. */
text_list openings_at(struct arena *arena, const struct blob *blob, unsigned abi);
