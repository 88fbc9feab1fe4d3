/* Reasoning about globs: which variables a blob could let through, and which paths it could match.
 */
#pragma once

#include "compiler/model/decoded.h"

/* Whether some name matches both. */
bool patterns_overlap(const char *a, const char *b, bool either_case);
/* True only if every name that matches `inner` matches `outer`. */
bool patterns_include(const char *outer, const char *inner);
/* The same for two paths, in which a * is a wildcard within one part. */
bool patterns_include_path(struct arena *arena, const char *outer, const char *inner);

/* Whether this PASS record could let through a name that matches `pattern`. It errs towards yes. */
bool patterns_could_pass(const struct decoded *decoded, const struct item *pass,
                         const char *pattern);
/* Whether `other` is sure to pass every name that this PASS record of `decoded` lets through. */
bool patterns_also_passed(struct arena *arena, const struct decoded *decoded,
                          const struct item *pass, const struct decoded *other);
