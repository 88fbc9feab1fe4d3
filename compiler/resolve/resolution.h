/* A policy resolved against this machine: real paths, the command, and what the command needs. */
#pragma once

#include "compiler/host/roots.h"
#include "compiler/merge/policy.h"
#include "compiler/resolve/coverage.h"

enum { RESOLUTION_MOST_GRANTS = 500000 };

/* Why a path is wanted. */
enum cause {
    CAUSE_ENTRY,
    CAUSE_WORKSPACE,
    CAUSE_DEVICE,
    CAUSE_PRIVATE_VIEW,
    CAUSE_PARAMETER,
    CAUSE_COMMAND,
    CAUSE_INTERPRETER,
    CAUSE_LIBRARY
};

enum outcome {
    OUTCOME_GRANTED,
    OUTCOME_CREATED,   /* at launch */
    OUTCOME_UNCHECKED, /* stored as it is written, for another machine */
    OUTCOME_ABSENT,    /* not here, but granted at a launch that finds it */
    OUTCOME_COVERED,   /* untrusted, and the policy grants it anyway */
    OUTCOME_DEFERRED,  /* to bullec link; the remark is the entry */
    OUTCOME_SKIPPED,
    OUTCOME_UNTRUSTED, /* something that a command can write chose it */
};

/* One path that an entry, the command or a library led to. */
struct resolved_path {
    struct place place;  /* what the blob stores */
    const char *named;   /* the absolute path before links were followed, or NULL */
    const char *real;    /* or NULL */
    const char *remark;  /* why it was skipped, or what made it untrusted */
    const char *chooser; /* if it is untrusted, who can write what the remark names */
    const struct setting *origin;
    /* A link on the way here that a run in another workspace could have made, or NULL. */
    const char *project_link;
    text_list witnesses; /* the files and directories whose content led here */
    text_list links;     /* the real location of each symlink that was followed */
    unsigned flags;      /* of a rule */
    unsigned parameter;  /* whose bound it is, counted from 1; or 0 */
    enum host_kind kind;
    enum cause cause;
    enum outcome outcome;
    bool is_not_found;        /* nothing is at `real`; a loop of links has a missing kind too */
    bool leads_nowhere;       /* it is skipped, as "missing/../there" is */
    bool is_program;          /* `which:` found it */
    bool is_from_environment; /* a variable or a tool's setting said where it is */
    /* One of git's resolvers asked for it. Git fails without it where it exists, but it seldom
     * does, so it is no reason for a blob to need linking. */
    bool is_from_git;
};

/* An assignment's value, with root marks for the blob and without them for this machine. */
struct value {
    const char *marked, *plain;
    bool rooted;
    bool is_left_to_link; /* it is only the fallback in NAME=${NAME:-...} */
};

/* A protected, hidden, revealed or copied path, or a Unix socket. */
struct hole {
    struct place place;
    unsigned kind, flags;
    const struct setting *origin;
};

typedef LIST(struct hole) hole_list;
typedef LIST(struct place) place_list;

struct mount {
    enum blob_view kind;
    struct place place;
    unsigned flags;
    const struct resolved_path *source; /* of a bind */
};

struct resolution {
    struct roots roots;
    const char *workspace;         /* its real path */
    struct place stored_workspace; /* DIR; no path if none was given */
    LIST(struct resolved_path) paths;
    struct coverage granted; /* by real path */
    bool needs_link;
    struct value *values; /* one for each of the policy's variable rules */
    struct place program; /* where a bare command name was found; no path if it was not */
    place_list leading_directories, search_directories; /* for the front and the end of PATH */
    hole_list holes, sockets, reveals, owned_copies;
    LIST(struct mount) mounts;
    hole_list private_paths; /* each of a kind of enum blob_private */
    bool has_own_shared_memory;
};

bool resolve(struct host *host, const struct policy *policy, struct resolution *resolution);

/* Expands one entry's variables, and looks no further. A wildcard comes back as a newline. There is
 * no path for a resolver, or for a variable that is not set. */
bool resolve_place(struct host *host, const struct roots *roots, const char *text,
                   struct location where, struct place *place);

/* Whether a hole keeps this real path from being written. */
bool resolution_protects(struct host *host, const struct resolution *resolution, const char *real);

/* Whether a grant of `right` lies at, above or below this real path. */
bool resolution_reaches(const struct resolution *resolution, const char *real, unsigned right);

/* Whether it becomes a rule. */
bool resolved_path_is_stored(const struct resolved_path *resolved);
const char *cause_name(enum cause cause);
