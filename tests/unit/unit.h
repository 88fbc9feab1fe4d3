/* cmocka, and a fixture that gives a test a report and its arena. */
#pragma once

#include "grammar/base/report.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* After the four above, which it needs. */
#include <cmocka.h>

static inline int unit_start(void **state)
{
    static struct arena arena;
    static struct report report;
    arena = (struct arena){.exhausted = abort};
    report = report_start(&arena, "test");
    *state = &report;
    return 0;
}

static inline struct arena *unit_arena(void **state)
{
    return ((struct report *)*state)->arena;
}

static inline int unit_finish(void **state)
{
    arena_release(unit_arena(state));
    return 0;
}

/* A copy with no slack after it, so that ASan sees a read past the end. The caller frees it. */
static inline void *unit_exact_copy(const void *bytes, size_t size)
{
    void *copy = malloc(size ? size : 1);
    if (!copy)
        abort();
    return memcpy(copy, bytes, size);
}

#define UNIT(test) cmocka_unit_test_setup_teardown(test, unit_start, unit_finish)
#define UNIT_MAIN(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }
