/* What the stub has in place of stdio and malloc. */
#pragma once

#include "stub/blob/format.h"
#include "stub/system/status.h"

/* One line on standard error, with control characters defused. */
void say(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void die(enum status status, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));
/* Dies with STATUS_SETUP, "cannot `what`" and errno's text, if `result` is negative. */
long must(long result, const char *what);
/* Whether a look at `path` found it. Dies if the call failed in a way that says nothing about the
 * path, since a check that takes such a failure for absence would be skipped. */
bool is_there(long result, const char *path);

/* Zeroed memory that lasts until exec. */
void *reserve(size_t size) __attribute__((returns_nonnull));
/* Formats a path into such memory. */
char *make_path(const char *pattern, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
