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
};

/* Becomes bulle-exec. It returns only after reporting why it could not. */
void handover_execute(struct host *host, const struct handover *handover);
