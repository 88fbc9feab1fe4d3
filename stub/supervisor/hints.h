/* After a run that failed: what Landlock logged about it, where this user may read the kernel's
 * log. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { HINTS_MOST = 16, HINTS_LINE_SIZE = 512, HINTS_DOMAIN_SIZE = 24 };

struct hints {
    /* A denial is logged before the record that says whose domain it is. */
    struct {
        char domain[HINTS_DOMAIN_SIZE], line[HINTS_LINE_SIZE];
    } denials[HINTS_MOST];
    size_t count;
    char own_domain[HINTS_DOMAIN_SIZE];
};

/* Takes one record of the log. `process` is the one that entered the sandbox. */
void hints_read_record(struct hints *hints, const char *record, unsigned process);

/* Returns the log, positioned at its end, or -1. */
int hints_open_log(unsigned abi);
/* Whether we are being traced, as by bulle trace, which reports the denials itself. */
bool hints_are_left_to_tracer(void);
/* Prints our denials, or else, on a terminal, one line that points to bulle trace. */
void hints_print(int log, unsigned process);
