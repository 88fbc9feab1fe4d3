/* The parts of the evaluator for what namespaces do: holes, and a private view. */
#pragma once

#include "compiler/model/evaluator.h"

/* Looks the holes up as a launch would. */
void evaluator_bind_holes(struct evaluator *evaluator);
/* Takes back an answer that a hole forbids. */
void evaluator_apply_holes(const struct evaluator *evaluator, const struct host_walk *walk,
                           unsigned right, struct access *access);
/* For an absolute path inside the blob's view. */
struct access evaluate_in_view(const struct evaluator *evaluator, const char *path, unsigned right);
/* Whether a path of the view lies below a fresh directory. That is writable to Landlock, and so is
 * all that is bound in it: only the mount keeps it read-only, which does not stop a connection. */
bool evaluator_is_under_memory(const struct evaluator *evaluator, const char *path);
