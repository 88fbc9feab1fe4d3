/* The certificate authorities that the caller trusts. */
#pragma once

#include "stub/proxy/span.h"

/* In PEM, with nothing else that their files hold, since the command gets a copy. They are read
 * before it starts, so it cannot add one. A file that cannot be read gets a warning. */
struct span trusted_roots_read(char *const *environment);
