/* What a blob says about one environment variable. The stub and the audit both ask here. */
#pragma once

#include "stub/blob/blob.h"

/* `*` matches any bytes and `?` one. The name ends at a NUL or at '='. */
bool names_match(const char *pattern, const char *name, bool either_case);
bool names_equal(const char *a, const char *b);

/* Finds the record that decides, and returns its index, or -1 if none does: then it is dropped. */
long names_decide(const struct blob *blob, const char *name, struct blob_record *decider);
bool names_is_glob(const char *pattern);

/* A shorter value of a secret could be a part of other text by chance, so it is not searched for.
 */
enum { SECRET_DISTINCT_SIZE = 12 };
/* Whether a secret's value is that long, and lies among the bytes. */
bool names_holds_secret(const void *bytes, size_t size, const char *value);
