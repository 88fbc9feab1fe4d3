/* What the stub has in place of stdio and malloc. */
#pragma once

#include "stub/blob/format.h"
#include "stub/system/status.h"

/* One line on standard error, with control characters defused. */
void say(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void die(enum status status, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));
/* Which lines `say` prints. Notes are those that start with "note: " or "denied: ". */
extern enum runtime_volume {
    RUNTIME_SAYS_ALL,
    RUNTIME_SAYS_NO_NOTES,
    RUNTIME_SAYS_NOTHING
} runtime_volume;
/* If it is set, `die` calls it before exiting. */
extern void (*runtime_on_failure)(enum status status, const char *message);
/* If it is set, `say` calls it, whatever the volume. */
extern void (*runtime_on_message)(const char *message);
/* Dies with STATUS_SETUP, "cannot `what`" and errno's text, if `result` is negative. */
long must(long result, const char *what);
/* Whether a look at `path` found it. Dies if the call failed in a way that says nothing about the
 * path, since a check that takes such a failure for absence would be skipped. */
bool is_there(long result, const char *path);

/* Zeroed memory that lasts until exec. */
void *reserve(size_t size) __attribute__((returns_nonnull));
/* For a process that launches many times: takes back all that was reserved since the mark. */
struct runtime_mark {
    char *pool;
    size_t size;
};
struct runtime_mark runtime_mark(void);
void runtime_rewind(struct runtime_mark mark);
/* Formats a path into such memory. */
char *make_path(const char *pattern, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
