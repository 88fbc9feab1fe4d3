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
