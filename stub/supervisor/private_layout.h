/* What a private view holds, worked out from the blob and this machine: a list of real paths, each
 * after the directory that contains it. Nothing here changes a mount. */
#pragma once

#include "stub/exec/launch.h"
#include "stub/supervisor/path_list.h"

/* At one path, the earlier kind comes first. */
enum part_kind {
    PART_SHARED, /* a directory of the host's that holds the workspace and other write grants */
    PART_GRANT,
    PART_PROCESSES,
    PART_DEVICES, /* /dev itself */
    PART_FRESH,
    PART_HOME,
    PART_CACHE,
    PART_KEPT, /* $CONFIG, $DATA or $STATE, if it is outside home */
    PART_TERMINALS,
    PART_CONSOLE,
    PART_DIRECTORY,
    PART_LINK,
    PART_WORKTREE, /* of a repository that the command can write; see worktrees.h */
};

struct view_part {
    enum part_kind kind;
    const char *path;
    const char *text;          /* of a link; for the console, the host's terminal */
    const char *kept_name;     /* the directory of the kept home that a cache or PART_KEPT shows */
    struct blob_record record; /* of a grant */
    mode_t mode;               /* of a fresh directory */
    bool replaces_grant;       /* a fresh directory that is made even where a grant covers it */
};

struct private_layout {
    struct view_part *parts;
    size_t count;
    const char *shared; /* the path of PART_SHARED, or NULL */
};

/* The keeper calls this too, and has not built the command's environment. */
struct private_layout private_layout_find(struct launch *launch, const struct path_list *worktrees);
/* Whether a grant shows the host's directory at this real path. */
bool private_layout_grants(const struct private_layout *layout, const char *directory);
