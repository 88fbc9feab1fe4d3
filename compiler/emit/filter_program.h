/* Makes a draft into a BPF program. Used at build time only.
 *
 * libseccomp's tests of a call's arguments are copied. The way to them is our own, since
 * libseccomp compares each call's number by itself, and many refused calls are neighbours. The
 * kernel compiles the filter at every launch, and each instruction adds about 2 microseconds. */
#pragma once

#include "compiler/emit/filter_rules.h"

#include <linux/filter.h>

enum { FILTER_MOST_INSTRUCTIONS = 512 };

struct filter_program {
    struct sock_filter code[FILTER_MOST_INSTRUCTIONS];
    size_t count;
};

bool filter_program_make(struct filter_program *program, const struct filter_draft *draft,
                         enum blob_target target);
