/* Reads the profiles that `profiles install` is pointed at. */
#pragma once

#include "compiler/host/host.h"

struct fetched {
    const char *name;
    struct source source;
};

typedef LIST(struct fetched) fetched_list;

/* `origin` is a file, a directory, a git repository, or github:owner/repo[/dir]. */
bool fetch_profiles(struct host *host, const char *origin, fetched_list *profiles);
