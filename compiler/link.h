/* Finishes a portable blob on the machine that will run it. */
#pragma once

#include "compiler/audit/decoded.h"

/* Resolves the rules, the deferred entries and the command. Every other section is copied. `linked`
 * may be `portable`. */
bool link_in_memory(struct host *host, const struct decoded *portable, struct decoded *linked);
