/* The parts of the evaluator for what namespaces do: holes, and a bubble. */
#pragma once

#include "compiler/model/evaluator.h"

/* Looks the holes up as a launch would. */
void evaluator_bind_holes(struct evaluator *evaluator);
/* Takes back an answer that a hole forbids. */
void evaluator_apply_holes(const struct evaluator *evaluator, const struct host_walk *walk,
                           unsigned right, struct access *access);
/* Works out where each step of a bubble lands. */
void evaluator_bind_view(struct evaluator *evaluator);
/* For an absolute path inside the blob's view. */
struct access evaluate_in_view(const struct evaluator *evaluator, const char *path, unsigned right);
/* The host's file at a real path of the view, or NULL. */
const char *evaluator_behind_view(const struct evaluator *evaluator, const char *real);
/* Whether Landlock allows writing at a real path of the view. Its right reaches down into every
 * mount below, and a read-only mount does not stop a connection. */
bool evaluator_is_below_writable(const struct evaluator *evaluator, const char *real);
