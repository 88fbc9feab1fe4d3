/* The listings of bullec dump. */
#pragma once

#include "compiler/audit/decoded.h"
#include "compiler/cli/json.h"

/* It has no line numbers and no checksum, so that a diff of two listings shows changes of policy.
 */
void dump_text(struct buffer *text, const struct decoded *decoded);
json_t *dump_json(struct arena *arena, const struct decoded *decoded);
json_t *dump_origin(struct arena *arena, const struct origin *origin);
/* Adds the keys for holes, the view, ports, hosts and sockets, which `bulle show` has too. */
void dump_add_isolation(struct arena *arena, const struct decoded *decoded, json_t *json);
