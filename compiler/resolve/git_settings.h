/* The files that git's settings lead it to: the system's and the user's configuration, all that
 * those include under any condition, and the files that they name. No program is started. */
#pragma once

#include "compiler/host/roots.h"

struct git_file {
    const char *path;    /* absolute, as git would open it; it exists */
    text_list witnesses; /* each file that led here, and the directory of each link on the way */
    bool is_run;         /* a hook, or a directory of them */
};

typedef LIST(struct git_file) git_file_list;

/* It warns of what it cannot follow, and of what it leaves out for holding a credential. */
git_file_list git_settings_files(struct host *host, const struct roots *roots);
