/* ssh_config(5): a keyword and its arguments on each line. */
#pragma once

#include "stub/system/containers/text.h"

struct ssh_argument {
    const char *keyword; /* as it is written; ssh ignores its case */
    const char *text;
};

typedef LIST(struct ssh_argument) ssh_argument_list;

/* Adds every argument of every line. A line with an open quote adds nothing, and makes the result
 * false. */
bool ssh_parse(struct arena *arena, const char *text, ssh_argument_list *arguments);
