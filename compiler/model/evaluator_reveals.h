/* The part of the evaluator for files that stay visible inside hidden directories. */
#pragma once

#include "compiler/model/evaluator.h"

/* Looks them up as a launch would, after the holes. */
void evaluator_bind_reveals(struct evaluator *evaluator);
/* Whether a real path is a revealed file, or a directory on the way to one. */
bool evaluator_reveals(const struct evaluator *evaluator, const char *real);
/* Whether this record would reveal the path or something below it, were that there. */
bool evaluator_could_reveal(const struct evaluator *evaluator, const struct item *item,
                            const char *real);
