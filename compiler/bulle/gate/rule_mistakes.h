/* Rules that are well formed, and do not mean what their author is likely to think. */
#pragma once

#include "compiler/bulle/gate/rulebook.h"

/* Warns of each. False, after an error, for a rule that should tighten and can never match. */
bool rule_mistakes_in_pattern(struct report *report, const struct rule *rule);
/* `port` is the one written after the host, or 0. */
void rule_mistakes_in_network_rule(struct report *report, const struct rule *rule, unsigned port);
