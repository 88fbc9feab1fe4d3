/* A whole launch. It is all of bulle-exec. bulle calls it too, and saves the cost of an exec. */
#pragma once

#include "stub/blob/blob.h"

/* `arguments` are those of bulle-exec, after its name. `blob` is NULL if they name one. The caller
 * has one thread, and no signal handlers. */
_Noreturn void enforce_and_exec(const struct blob *blob, char **arguments, char **environment);
