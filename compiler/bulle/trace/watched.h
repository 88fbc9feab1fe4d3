/* The calls that the tracer stops at, and how to read each. */
#pragma once

#include "compiler/bulle/trace/tracer.h"

/* Marks a SIGSYS as ours. The rest of its data is the errno that the policy gives. */
enum { WATCHED_TRAP = 0xB000, WATCHED_TRAP_MASK = 0xF000 };

struct watched_call {
    int process;
    uint64_t number, arguments[6];
};

/* In the child, before the stub runs. False with errno set. */
bool watched_install_filter(struct arena *arena, const struct blob *blob);
/* False if the call is not one of ours, or its arguments cannot be read. */
bool watched_read(struct arena *arena, const struct watched_call *call, int error,
                  struct failure *failure);
/* The file name of what the process is running. */
const char *watched_program(struct arena *arena, int process);
