/* bullec why: one question, the answer, and what decided it. */
#pragma once

#include "compiler/host/host.h"

/* Prints the answer. Returns STATUS_FINDING for a denial, or else 0, as it does after reporting an
 * error. `workspace` may be NULL. */
int why_answer(struct host *host, const char *file, const char *workspace, const char *verb,
               const char *subject, bool as_json);
