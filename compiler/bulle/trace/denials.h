/* The failures that were the sandbox's doing, each once, with what would allow it. */
#pragma once

#include "compiler/bulle/trace/tracer.h"
#include "compiler/model/evaluator.h"

struct denial {
    const char *verb, *subject; /* the subject is a real path, or an address */
    const char *advice;         /* a flag, or a phrase where no flag will do */
    struct remedy remedy;       /* no path unless a grant would allow it */
    const char *host;           /* for allow_host, if listing one would allow it; or NULL */
    const char *caution;        /* what else following the advice does; or NULL */
    text_list programs;
    size_t count;
    bool is_path, is_sensitive;
    bool is_only_looked_for; /* in a private view, and never opened */
};

struct denials {
    struct evaluator evaluator;
    LIST(struct denial *) list; /* in the order first seen */
    struct table by_key;
    bool wants_private_view; /* one of them would not arise there */
    bool was_refused;        /* the launch itself was, so the empty list says nothing */
    bool knows_fresh_temp;
};

/* The context is a `struct denials`. */
failure_handler denials_consider;
/* Takes the hosts that the proxy refused, from a file with the run's status. */
void denials_read_status(struct denials *denials, int status);
/* Drops a directory that was only looked for, if a grant of something in it would show it anyway.
 */
void denials_drop_ancestors(struct denials *denials);

/* suggest.c: a profile that would allow them. `profiles` is what it inherits, or NULL. */
void denials_suggest(const struct denials *denials, const char *profiles, struct buffer *text);
