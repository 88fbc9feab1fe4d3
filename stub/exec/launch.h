/* One launch, and its steps in the order that enforce.c takes them. A step that fails does not
 * return, so the command cannot start half confined. */
#pragma once

#include "stub/blob/places.h"
#include "stub/exec/route.h"
#include "stub/exec/runtime.h"

enum { LAUNCH_MOST_KEPT = 64 };

struct root {
    bool tried, may_be_linked;
    int descriptor, error; /* -1 and errno if it could not be opened */
    const char *path;      /* NULL if the environment gives none */
};

struct launch {
    const char *file; /* NULL when the blob comes on a descriptor, or is in memory */
    int descriptor;
    const char *directory, *digest;
    bool strict;
    int kept[LAUNCH_MOST_KEPT];
    size_t kept_count;
    int status_descriptor;       /* or 0 */
    int closes_at_exec;          /* a pipe that tells the supervisor of the exec, or 0 */
    const char *start_directory; /* absolute; NULL for the workspace */
    const char **given_paths;    /* "NAME=PATH" for the parameters, each absolute */
    size_t given_count;
    char **command; /* NULL for the stored one */
    char **parent_environment;
    char **root_environment; /* where the roots are, if not by the one above; or NULL */

    struct blob blob;
    unsigned abi; /* 0 only under an outer sandbox */
    int ruleset;
    struct identities writable; /* what it lets be written, devices apart, if the blob has holes */
    /* The supervisor's, if the blob has holes: whether the rule is for a file that one hides. */
    bool (*is_hidden_file)(struct launch *launch, const struct blob_record *rule, int file);
    const struct hole_record *holes;
    bool drops_all_capabilities, logs_denials;
    bool has_filled_parameters;
    const char *temp_name; /* of a fresh $TMP, below the user's directory of them; or NULL */
    /* In a launcher, where each job makes its own ruleset; see stub/supervisor/kept_rules.h. */
    void (*keep_rule)(unsigned type, int64_t object, uint64_t access);
    unsigned roots_of_jobs; /* a bit for each root whose rules are left to the jobs */
    bool is_in_session;     /* whose own domain has the scopes */
    bool shares_network;    /* its list of hosts is held without a network namespace */
    struct root roots[BLOB_ROOT_COUNT];
    const char *program; /* where the compiler found the stored command, or NULL */
    char **environment;
    struct route_stop *routes; /* to home, and to what decides the next launch */
    struct route_end *configuration_ends;
};

/* The marks of those routes. */
enum { ROUTE_TO_BLOB = 1, ROUTE_TO_CONFIGURATION = 2, ROUTE_TO_PROGRAM = 4, ROUTE_TO_HOME = 8 };

/* arguments.c */
void launch_parse_arguments(struct launch *launch, char **arguments);
/* A relative path starts at the working directory. */
const char *launch_absolute_path(const char *path);
/* load.c */
void launch_load(struct launch *launch);
/* The back end's: refuses a kernel that cannot enforce the blob. */
void launch_check_kernel(struct launch *launch);
/* self_rewrite.c: while relative paths still mean what they did. */
void launch_note_inputs(struct launch *launch);
/* workspace.c */
void launch_enter_workspace(struct launch *launch);
/* self_rewrite.c */
void launch_check_self_rewrite(struct launch *launch);
/* handoff.c: returns only if the blob needs no supervisor. */
void launch_hand_off(const struct launch *launch);
/* parameters.c: from here on, the blob's rules hold the given paths in place of the bounds. */
void launch_fill_parameters(struct launch *launch);
/* command.c */
void launch_choose_command(struct launch *launch);
/* environment.c */
void launch_build_environment(struct launch *launch);
/* The back end's: confines this process, and becomes the command. */
_Noreturn void launch_confine_and_exec(struct launch *launch);

/* environment.c: after launch_build_environment. */
void launch_set_variable(struct launch *launch, char *assignment);

/* handoff.c: the path of a program of ours, which lies beside this one. */
const char *launch_sibling(const char *name);
/* Where the sockets are that a record of the DAEM section stands for. */
const char *launch_daemon_directory(const struct blob_record *daemon);
/* After that program could not be run, with errno set. */
_Noreturn void launch_report_missing(const char *program);

/* load.c: in a parent, closes what is the command's alone, so that its pipes end when it says. */
void launch_release_descriptors(const struct launch *launch);

/* workspace.c: once the mounts are made. */
void launch_enter_start_directory(const struct launch *launch);
/* rlimits.c: late in launch_confine_and_exec, so that a low limit does not hinder the steps before.
 */
void launch_set_rlimits(const struct launch *launch);
/* command.c: the last step of launch_confine_and_exec. */
_Noreturn void launch_execute(struct launch *launch);
/* denial.c: after exec of `path` failed with `error`, says why and exits. */
_Noreturn void launch_explain_failure(struct launch *launch, const char *path, int error);

/* workspace.c: after the mounts have changed, since a descriptor stays with the old ones. The
 * working directory becomes the workspace. */
void launch_rebind_roots(struct launch *launch);
/* roots.c: checks every link on the way to `path`, which is absolute, and those in their targets.
 * `what` names it for the user. */
void launch_refuse_planted_links(struct launch *launch, const char *what, const char *path);
/* Opens the directory that holds all of this user's temporary ones, and makes it if need be. */
int launch_open_user_temp(struct launch *launch, struct places_temp *temp);
/* The variables that say where the roots are. */
char **launch_environment_of_roots(const struct launch *launch);
/* Binds a root on first use. */
const struct root *launch_root(struct launch *launch, enum blob_root root, bool create);
/* Opens an absolute path, and follows no link but those on the way to home, which are checked. */
int launch_open_without_links(struct launch *launch, const char *path, unsigned create);
/* A record's path as text, or NULL if its root is not set. */
const char *launch_path(struct launch *launch, const struct blob_record *record);

/* Opens a record's path, creating it if it says so. Returns -1 for one that may be skipped. */
int launch_open(struct launch *launch, const struct blob_record *record);
