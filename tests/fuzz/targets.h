/* Every parser of ours, behind one signature, for libFuzzer and for replaying testdata/fuzz. */
#pragma once

#include "grammar/base/report.h"

struct fuzz_target {
    const char *name;
    bool (*accepts)(struct report *report, const struct source *source);
};

/* Ends with an entry that has no name. */
extern const struct fuzz_target fuzz_targets[];

/* Whether the parser took the bytes. It aborts if the parser breaks a promise. */
bool fuzz_run(const struct fuzz_target *target, const void *bytes, size_t size);

/* For the targets. */

static inline void require(bool promise)
{
    if (!promise)
        abort();
}

/* Requires an error for what was refused, and none for what was accepted. */
static inline bool explained(const struct report *report, bool accepted)
{
    require(accepted == !report->errors);
    return accepted;
}

/* Whether a terminal would act on nothing in it but the ends of its lines. */
bool is_safe_to_print(struct arena *arena, const char *text);
/* Leaves what is before the first form feed in `source`, and returns what is after it. */
struct source cut_at_form_feed(struct arena *arena, struct source *source);
