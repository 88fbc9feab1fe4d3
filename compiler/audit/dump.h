/* The listings of bullec dump. */
#pragma once

#include "compiler/audit/decoded.h"
#include "compiler/cli/json.h"

/* It has no line numbers and no checksum, so that a diff of two listings shows changes of policy.
 */
void dump_text(struct buffer *text, const struct decoded *decoded);
json_t *dump_json(struct arena *arena, const struct decoded *decoded);
json_t *dump_origin(struct arena *arena, const struct origin *origin);
