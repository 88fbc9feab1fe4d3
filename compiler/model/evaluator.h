/* The one evaluator: what the kernel would answer, on this machine, under a blob. */
#pragma once

#include "compiler/model/decoded.h"

enum rule_state {
    RULE_IN_FORCE,
    RULE_CREATED, /* by the launch */
    RULE_ABSENT,  /* optional, and not here */
    RULE_SKIPPED, /* optional, and unusable here */
    RULE_STALE,   /* it stops the launch */
};

struct bound_rule {
    const struct item *item;
    const char *path; /* absolute, or NULL if its root is not set */
    enum host_kind kind;
    enum rule_state state;
    const char *problem;
    const struct bound_rule *same_path, *same_file; /* the next with that key */
};

struct bound_hole {
    const struct item *item;
    const char *real;
    bool exists;
};

struct evaluator {
    struct host *host;
    const struct decoded *decoded;
    struct roots roots;
    unsigned abi;            /* of this kernel, or the newest if it cannot run the blob */
    bool workspace_is_known; /* it was named, rather than being wherever the launch happens */
    bool by_name_only; /* the blob is for a Mac and this is not one, so no file here is looked at */
    /* The working directory of a confined command that would open the paths, or NULL if another
     * process may, whose links in /proc/self lead elsewhere. */
    const char *command_directory;
    LIST(struct bound_rule) rules;
    LIST(struct bound_hole) holes;
    text_list revealed;                    /* real paths */
    LIST(const struct item *) unmet_holes; /* required, and missing: they stop the launch */
    text_list step_places; /* where each step of a bubble lands; NULL for one that is skipped */
    struct table by_path, by_file;
};

/* Whether one thing is allowed, and why. */
struct access {
    bool allowed, in_hole;
    bool by_rules;         /* what the answer would be without the holes */
    bool is_beyond_grants; /* no grant would help, as for a process outside a bubble */
    bool wants_directory;  /* set by a caller that knows that a missing path is to be one */
    const char *real;      /* the path with its links followed */
    enum host_kind kind;
    text_list links; /* those that were followed */
    text_list left;  /* the directories that ".." led out of */
    /* What allows it; or when denied, the nearest that applies and is not enough. May be NULL. */
    const struct item *decider;
    const char *flag;   /* for a connection: what would allow it */
    const char *remark; /* may be NULL */
};

/* The grant that would allow what was denied. `path` is NULL where no grant would. */
struct remedy {
    const char *path;
    unsigned right;
    unsigned create; /* 0, BLOB_CREATE_FILE or BLOB_CREATE_DIRECTORY */
    /* The name to grant instead, from evaluator_name_through_link; or NULL. */
    const char *through_link;
};

/* `workspace` replaces the stored one, as -C does. False if it is not a directory. */
bool evaluator_bind(struct host *host, const struct decoded *decoded, const char *workspace,
                    struct evaluator *evaluator);
/* Binds again, to the real path of the fresh $TMP that one run was given. */
void evaluator_bind_fresh_temp(struct evaluator *evaluator, const char *real);
/* `right` is one of BLOB_READ, BLOB_WRITE and BLOB_EXECUTE. A relative path starts at the
 * workspace. */
struct access evaluate_path(const struct evaluator *evaluator, const char *path, unsigned right);
/* Making, removing or renaming the name itself, which is its directory's to allow. */
struct access evaluate_name(const struct evaluator *evaluator, const char *path);
/* evaluate_path answers for the host's file. This is what the command meets under that name in the
 * private view, where that differs; with no remark, it does not. */
struct access evaluate_in_private_view(const struct evaluator *evaluator,
                                       const struct access *on_host, unsigned right);
/* Whether `access`, from evaluate_path, is for the file that `path` names on the host. In a bubble
 * it may be for another, or for one of the bubble's own. */
bool evaluator_answers_for_host(const struct evaluator *evaluator, const char *path,
                                const struct access *access);
/* Whether it is one of the user's terminals, which a /dev/pts of the command's own leaves out. */
bool access_is_hosts_terminal(const struct access *access);
/* Whether that asks to write to a named pipe, which a read-only mount does not stop. */
bool evaluator_writes_pipe(const char *real, unsigned right);
struct access evaluate_connection(const struct evaluator *evaluator, const char *host,
                                  unsigned port);
/* Whether the private view leaves the host's file at this real path out. */
bool evaluator_is_left_out(const struct evaluator *evaluator, const char *real);
/* If the way to `access` passes a symlink that the private view leaves out: the name that `real`
 * has through that link. A grant of that name brings the link into the view. Otherwise NULL. */
const char *evaluator_name_through_link(const struct evaluator *evaluator,
                                        const struct access *access, const char *real);
struct access evaluate_socket(const struct evaluator *evaluator, const char *path);
/* A hole that takes `right` away at a real path, one that exists if there is any; or NULL. */
const struct bound_hole *evaluator_hole_at(const struct evaluator *evaluator, const char *real,
                                           unsigned right);
/* Whether the launch's search for holes could find more in a bubble than is on the host. */
bool evaluator_may_miss_holes(const struct evaluator *evaluator);
struct remedy evaluator_remedy(const struct evaluator *evaluator, const struct access *access,
                               unsigned right);
/* The flag that would allow what was denied: "--ro ~/.gitconfig". */
const char *evaluator_flag(const struct evaluator *evaluator, const struct access *access,
                           unsigned right);
/* What following that advice would give away; or NULL. */
const char *evaluator_caution(const struct evaluator *evaluator, const struct access *access,
                              unsigned right);
/* One spelling for a path on a Mac, where /tmp is /private/tmp. */
const char *evaluator_name(const struct evaluator *evaluator, const char *path);
/* With home as "~", a fresh $TMP by that name, and quoted for a shell. */
const char *evaluator_spell(const struct evaluator *evaluator, const char *path);
