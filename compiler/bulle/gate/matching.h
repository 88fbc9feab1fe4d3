/* What the rules and the known-safe list say of a command, and of every command inside it. */
#pragma once

#include "compiler/bulle/gate/rulebook.h"

struct match {
    const struct rule *rule;
    text_list prefix;
};

struct rule_matches {
    LIST(struct match) matches;
    const struct rule *strictest; /* NULL if none matched */
    bool is_allowed;              /* every part is allowed by a rule, or known to be safe */
};

/* `search_path` is where the sandbox will look for programs. */
struct rule_matches match_command(struct host *host, const struct rulebook *book,
                                  const char *search_path, const text_list *words);
/* `protocol` may be NULL, for any. */
struct rule_matches match_connection(struct arena *arena, const struct rulebook *book,
                                     const char *name, const char *protocol);
