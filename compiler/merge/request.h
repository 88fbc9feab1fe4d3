/* What the compiler is asked for. Nothing below this knows about command lines: cli/ makes a
 * request from one, and so could any other caller. */
#pragma once

#include "compiler/source/config.h"
#include "stub/blob/blob.h"

enum sandbox_mode {
    MODE_NONE,
    MODE_READ_ONLY,
    MODE_WORKSPACE_WRITE,
    MODE_FULL_ACCESS,
    MODE_EXTERNAL
};

/* A run in the style of bubble-agent, in place of profiles. */
struct bubble_request {
    const char *file; /* NULL if this is no bubble */
    bool file_may_be_missing;
    text_list folders;
    bool links_folders; /* those of a .code-workspace file, under ~/workspace */
};

/* A file that decides later runs, and that the policy therefore should not be able to write. */
struct named_input {
    const char *what, *path;
};

/* What will become of the blob. The zero value is a launch, here and now. */
struct blob_use {
    bool is_stored;           /* in a file, for launches at other times and places */
    bool is_only_examined;    /* so what would stop a launch is reported, not refused */
    bool command_is_optional; /* the stored one may never be run */
    bool keeps_provenance;
    /* It then needs no checksum, and the launch is told what is at each rule's path. */
    bool is_launched_by_this_process;
};

struct policy_request {
    struct config config;
    const char *profiles;  /* with commas; NULL for the configured default */
    const char *workspace; /* as given; NULL for the current directory */
    /* What the workspace is a copy or a worktree of, the nearest last. If the workspace has no
     * [workspace] entry, the nearest one's applies. */
    text_list projects;
    /* The two strongest layers: values for the keys of [defaults], and above them the flags. */
    const struct layer *overrides, *flags;
    enum sandbox_mode mode; /* replaces what any layer says, unless it is MODE_NONE */
    struct bubble_request bubble;
    text_list command; /* empty for default_app */
    text_list labels;  /* "KEY=VALUE", sorted, each key once */

    enum blob_target target;
    bool portable, strict, skips_defaults;
    struct blob_use use;
    const char *output;              /* where the blob will be kept, or NULL */
    LIST(struct named_input) inputs; /* beside the configuration and the blob */
    text_list other_names;           /* to suggest for a misspelt profile */
};

/* A request for this machine that sets nothing. */
struct policy_request *policy_request_new(struct arena *arena, const struct config *config,
                                          struct blob_use use);
