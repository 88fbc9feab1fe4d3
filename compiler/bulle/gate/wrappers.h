/* Programs that run the command in their arguments, such as sudo, xargs and npx. */
#pragma once

#include "stub/system/containers/text.h"

enum wrapped_role {
    WRAPPED_COMMAND = 1 << 0, /* a command may start at this word */
    WRAPPED_SCRIPT = 1 << 1,  /* this word may be a command line of its own */
};

/* If the first word is a wrapper, adds to `roles`, which has an item for each word. Returns false
 * if it is one whose arguments we cannot tell apart, so that a command may start at any of them. */
bool wrappers_find_command(struct arena *arena, const text_list *words, unsigned char *roles);
