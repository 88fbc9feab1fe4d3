/* Programs that are no longer where a linked blob found them. A search of PATH passes over a
 * program that the sandbox may not run, so such a blob can run another version without a word. */
#pragma once

#include "compiler/model/evaluator.h"

struct moved_program {
    const char *message;
    bool is_certain; /* a fresh link would differ; otherwise the policy may mean it so */
};

typedef LIST(struct moved_program) moved_program_list;

/* Those whose directory has gone. This is quick enough for a launch. */
moved_program_list moved_programs_gone(const struct evaluator *evaluator);
/* Those too that PATH now finds in a place where the blob may not run them. */
moved_program_list moved_programs_all(const struct evaluator *evaluator);
