/* What an ELF file asks of the dynamic loader. */
#pragma once

#include "compiler/host/host.h"

struct object {
    unsigned machine;
    bool wide;                                 /* 64-bit */
    const char *interpreter, *rpath, *runpath; /* each may be NULL */
    text_list needed;
};

/* Reads the program headers, as the loader does, so a stripped file works too. False if it is not
 * an ELF file. */
bool object_read(struct host *host, const char *path, struct object *object);
/* What the kernel runs in order to start a program: its loader, or its #! line. May be NULL. */
const char *object_interpreter(struct host *host, const char *program);
