/* The one walk from a hole's record to the files that it covers. The supervisor plans its mounts
 * from it and looks for holes that appeared, and the audit predicts both.
 *
 * A hole only takes rights away, so unlike a grant it is followed through symlinks. */
#pragma once

#include "stub/system/holes/tree_search.h"
#include "stub/system/identity.h"

enum hole_event {
    HOLE_PASSES_DIRECTORY,
    HOLE_PASSES_LINK,
    /* A file stands where a protected path needs a directory, as .git does in a worktree. It must
     * be protected itself, or the command could swap it for one. */
    HOLE_BLOCKED_BY_FILE,
    HOLE_FOUND,
    HOLE_MISSING,
    HOLE_UNREADABLE_DIRECTORY, /* errno is EACCES */
    HOLE_FAILED,               /* errno says why */
    HOLE_BAD_SETTINGS,         /* a file of git's that cannot be followed; `rest` says why */
};

struct hole_stop {
    enum hole_event event;
    const char *path; /* with no link in it but the last part */
    const char *rest; /* what was left to walk from there */
    bool rest_is_glob;
    const char *link; /* if the hole's own last part is a symlink, where that is; or NULL */
    struct identity identity;
    bool in_write_grant; /* the directory that holds `path` is, or for UNREADABLE that one itself */
    bool is_directory;
    bool only_if_writable; /* it was found through git's settings, and most such are out of reach */
};

/* What the walks of one blob's holes share. */
struct hole_search {
    struct tree_search trees;
    struct table examined;  /* what is at each path that a walk has met */
    const char *home;       /* or NULL */
    text_list git_settings; /* the system's and the user's */
};

struct hole_visitor {
    void (*visit)(const struct hole_stop *stop, void *context);
    void *context;
    struct identities write_grants; /* may be empty, if `in_write_grant` is of no interest */
    struct hole_search *search;     /* may be NULL for a hole with no "**" */
};

/* `home` and `config` are those roots' paths, or NULL. */
struct hole_search hole_search_start(struct arena *arena, const struct blob *blob, const char *home,
                                     const char *config);
/* For walks after the files or the mounts have changed. The trees are not searched again. */
void hole_search_forget_paths(struct hole_search *search);

/* `root` is the absolute path of the hole's root. Returns whether anything was found. */
bool hole_walk(const struct hole_visitor *visitor, const struct blob_record *hole,
               const char *root);
