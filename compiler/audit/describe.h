/* A blob's contents in words. dump, why, diff and check all spell things this way. */
#pragma once

#include "compiler/audit/decoded.h"

/* One record on one line: "rw  ?+$HOME/.claude/". */
const char *describe_item(struct arena *arena, const struct item *item);
/* An assignment's value, with its roots by name. */
const char *describe_value(struct arena *arena, const struct blob_record *record);
/* "none", "loopback", "hosts", "ports" or "full", by what the filters let through and not by the
 * blob's label alone. */
const char *describe_network(const struct blob *blob);
/* Whether a launch gets a mount namespace of its own. */
bool describe_has_mounts(const struct blob *blob);
const char *describe_unix_sockets(const struct blob *blob);
const char *describe_workspace(struct arena *arena, const struct decoded *decoded);
/* What a machine must offer for the blob to launch. */
text_list describe_needs(struct arena *arena, const struct decoded *decoded);
