/* Watches a command's file and socket calls fail, with ptrace and no privilege. Linux only. */
#pragma once

#include "compiler/bulle/spawn/spawn.h"

enum call_verb {
    CALL_LOOK, /* whether a file exists, which only fails in a private view */
    CALL_OPEN,
    CALL_EXEC,
    CALL_CREATE,
    CALL_MKDIR,
    CALL_REMOVE,
    CALL_RENAME,
    CALL_LINK,
    CALL_TRUNCATE,
    CALL_SOCKET,
    CALL_LISTEN,
    CALL_CONNECT,
    CALL_BIND
};

/* A call that failed, with its arguments read out of the process. */
struct failure {
    enum call_verb verb;
    int error, flags; /* the flags of an open, or the family of a socket */
    const char *program;
    const char *path, *second_path; /* absolute; NULL if there is none */
    const char *address;            /* numeric */
    unsigned port;
};

typedef void failure_handler(void *context, const struct failure *failure);

struct traced_run {
    int status;   /* what a shell would report, or -1 after an error */
    bool started; /* false if the launch was refused */
};

/* Runs the command to its end. */
struct traced_run tracer_run(struct host *host, const struct spawn *spawn, failure_handler *handle,
                             void *context);

/* Whether a program of this name is a part of the launch, and not of the command. */
bool tracer_is_own_program(const char *name);
