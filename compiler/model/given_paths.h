/* The audit counts the whole of a parameter's bound. To answer for one launch, this fills the
 * parameters as stub/exec/parameters.c will. */
#pragma once

#include "compiler/model/decoded.h"

/* The blob with a rule for each "NAME=PATH", whose path is absolute, in place of the bounds. */
const struct decoded *given_paths_fill(struct host *host, const struct decoded *decoded,
                                       const char *workspace, const text_list *given_paths);
