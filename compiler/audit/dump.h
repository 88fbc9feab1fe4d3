/* The listings of bullec dump. */
#pragma once

#include "compiler/host/json.h"
#include "compiler/model/decoded.h"

/* It has no line numbers and no checksum, so that a diff of two listings shows changes of policy.
 */
void dump_text(struct buffer *text, const struct decoded *decoded);
/* bulle-audit(7) has the schema: keys may be added, and none is removed. */
json_t *dump_json(struct arena *arena, const struct decoded *decoded);
/* Disassembles a Linux blob's seccomp filters. */
void dump_filters(struct buffer *text, const struct decoded *decoded);
/* A macOS blob's Seatbelt profile. */
void dump_profile(struct buffer *text, const struct decoded *decoded);
