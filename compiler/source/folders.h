/* The folders of a .code-workspace file, which is JSON with comments. */
#pragma once

#include "compiler/host/host.h"

struct folder {
    const char *path; /* absolute */
    const char *name; /* of its link; NULL for a folder that was named by itself */
    text_list links;  /* the symlinks that led to it */
};

typedef LIST(struct folder) folder_list;

/* A folder that is gone is skipped with a warning, or refused if `strict`. */
bool folders_read(struct host *host, const char *path, bool strict, folder_list *folders);
