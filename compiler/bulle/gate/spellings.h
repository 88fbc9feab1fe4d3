/* Other ways to spell the command that a rule names: "git -C x push" for "git push", and "rm -f -r"
 * for "rm -rf". Only rules that prompt or forbid match these. */
#pragma once

#include "compiler/bulle/gate/rulebook.h"

/* Returns how many of the words it takes to match the rule, the program included, or 0. */
size_t spellings_match(const struct rule *rule, const text_list *words);
/* The index after `word`, if that is the first operand from `start` on; or 0. */
size_t spellings_after_operand(const text_list *words, size_t start, const char *word);
