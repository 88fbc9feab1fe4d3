/* .rules files: the part of Starlark that is only calls with literal strings and lists. What the
 * calls mean is checked elsewhere. */
#pragma once

#include "grammar/base/report.h"

struct rules_value {
    const char *text;    /* NULL for a list */
    const char *keyword; /* of an argument that has one */
    struct location where;
    struct rules_value *first, *last, *next;
};

/* Returns a list of calls, or NULL after reporting why. A call's text is the function's name, and
 * its children are the arguments. */
const struct rules_value *rules_parse(struct report *report, const struct source *source);

/* Splits an example into words, as Codex does. Blanks, quotes, backslashes and comments count as in
 * a shell. Operators, brackets and assignments are ordinary text. */
bool rules_split_example(struct report *report, const char *text, struct location where,
                         text_list *words);
