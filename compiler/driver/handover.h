/* Hands a blob to bulle-exec without its touching the disk. bulle enforces nothing itself. */
#pragma once

#include "compiler/cli/request.h"
#include "compiler/host/host.h"
#include "stub/blob.h"

struct handover {
    const struct blob *blob;
    const struct layer *flags; /* for --keep-fd and --strict */
    const char *directory;     /* replaces the workspace; may be NULL */
    text_list command;         /* replaces the stored one; may be empty */
    bool output_to_error;      /* our own standard output is for something else */
    const char *file; /* where the blob is kept, so that the stub can check its safety; or NULL */
};

/* Becomes bulle-exec. It returns only after reporting why it could not. */
void handover_execute(struct host *host, const struct handover *handover);
/* As fork, for a caller that has work to do after the command. Until handover_reaped, the parent
 * passes signals on to the child instead of dying of them. */
int handover_fork(struct host *host);
/* Returns whether any of those signals came. */
bool handover_reaped(void);
