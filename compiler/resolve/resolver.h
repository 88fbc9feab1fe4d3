/* The parts of resolve, and the state that they share. */
#pragma once

#include "compiler/resolve/git_settings.h"
#include "compiler/resolve/resolution.h"
#include "compiler/resolve/ssh_files.h"
#include "compiler/resolve/tools.h"
#include "grammar/entry/entry.h"

struct resolver {
    struct host *host;
    struct arena *arena;
    struct report *report;
    const struct policy *policy;
    const struct blob_use *use;
    struct resolution *result;
    struct roots *roots;
    struct table variables;   /* the user's, as places */
    struct coverage writable; /* by real path; errs on the wide side */
    text_list write_grants;   /* the same paths */
    struct table programs;    /* real paths whose needs have been granted */
    struct source loader_cache;
    trusted_link_list links; /* beside the policy's */
    LIST(struct tool_withheld) withheld;
    const git_file_list *git_files; /* once they are asked for */
    struct {
        LIST(size_t) requests;       /* among the resolved paths */
        const char *common, *record; /* COMMON and COMMON/worktrees/NAME, if that is granted */
        const char *doubt;           /* why the .git file is not believed, if it is not */
    } worktree;
    ssh_file_list *ssh_files; /* once asked for */
    /* flags.c: a path with this many names that a command could have made counts as missing. */
    size_t planted_name_limit;
};

/* variables.c */

/* An entry with its variables filled in. A NUL in `text` is a wildcard. */
struct expansion {
    enum blob_root root; /* that `text` follows; for the system root, it may also be relative */
    struct buffer text;
    bool from_host;    /* another machine could give another path */
    const char *unset; /* a variable that had no value: then there is no path */
};

bool variables_define(struct resolver *resolver);
bool variables_expand(struct resolver *resolver, const struct entry_part *parts,
                      struct location where, struct expansion *expansion);
bool variables_expand_value(struct resolver *resolver, const struct variable_rule *rule,
                            struct value *value);
/* A directory that a variable or a tool named, unless it is relative or too wide to grant. */
bool variables_accept_path(struct resolver *resolver, const char *path, struct place *place);

/* flags.c: the entries that one flag's value stands for. */
text_list flags_entries(struct resolver *resolver, const char *value);
/* For a hole, every reading: or one run could uncover it for the next, by making a file "*.pem". */
text_list flags_holes(struct resolver *resolver, const struct setting *flag);
/* Where a relative path on the command line starts from. */
struct place flags_directory(struct resolver *resolver);

/* entries.c */
bool entries_find(struct resolver *resolver, const struct setting *setting);
bool entries_find_stored(struct resolver *resolver, const struct stored_path *grant);
/* In a scratch, a path in the origin means the clone's copy of it. */
struct place entries_redirect(const struct resolver *resolver, const struct setting *setting,
                              struct place place);
/* One for a file's setting, and perhaps more for a flag. */
text_list entries_texts(struct resolver *resolver, const struct setting *setting);

/* An entry that is only text: its variables are filled in, and its links and wildcards are left. */
struct plain_entry {
    struct place place; /* no path if a variable is not set */
    bool optional, is_glob, is_deep;
};

bool entries_expand_plain(struct resolver *resolver, const struct setting *setting,
                          const char *text, struct plain_entry *entry);

/* parameters.c: the last once trust is decided. */
bool parameters_find(struct resolver *resolver);
bool parameters_add_bound(struct resolver *resolver, struct resolved_path wanted);
bool parameters_check_trust(struct resolver *resolver);

/* git_worktree.c */

/* Keeps a place among the resolved paths, since the answer depends on all the write grants. */
void git_worktree_request(struct resolver *resolver, struct resolved_path wanted);
void git_worktree_grant(struct resolver *resolver);
/* Whether a hole below the workspace's .git names something in the shared directory. */
bool git_worktree_has_counterpart(struct resolver *resolver, const struct hole *hole);
/* Gives the shared directory each hole that the workspace's .git has. */
void git_worktree_copy_holes(struct resolver *resolver);

/* holes.c */
bool holes_find(struct resolver *resolver);
/* private.c: the grant that every private view needs, with the entries; and the rest, last. */
void private_find_grants(struct resolver *resolver);
void private_find_paths(struct resolver *resolver);
/* What is granted on the host's file, less the grants that a private view leaves out. */
unsigned private_rights_at(const struct resolver *resolver, const char *real);
/* reveals.c and owned_copies.c: after the holes. */
bool reveals_find(struct resolver *resolver);
void owned_copies_find(struct resolver *resolver);
/* layout.c */
bool layout_view(struct resolver *resolver);

/* glob.c: adds a path, made from `wanted`, for each match. */
void glob_find(struct resolver *resolver, struct resolved_path wanted, const char *pattern,
               size_t size);

/* trust.c */

void trust_note_writable(struct resolver *resolver, const char *real);
bool trust_link_may_be_planted(const struct resolver *resolver, const char *link);

/* Follows the links in `wanted.place`, and fills in what is there. */
struct resolved_path resolver_look_up(struct resolver *resolver, struct resolved_path wanted);
void resolver_add(struct resolver *resolver, struct resolved_path resolved);
/* Takes the writable set from the paths so far. */
void trust_note_write_grants(struct resolver *resolver);
/* Decides on all the paths so far. The writable set must be complete. */
void trust_decide_all(struct resolver *resolver);
/* Looks a file up, decides whether to trust it, and adds it. */
struct resolved_path resolver_grant_file(struct resolver *resolver, struct resolved_path wanted);
/* The same for what a program names as its interpreter or loader, which must be a program too. */
struct resolved_path resolver_grant_interpreter(struct resolver *resolver,
                                                struct resolved_path wanted);
/* The first of its witnesses that the policy can write, or NULL. */
const char *trust_writable_witness(const struct resolver *resolver,
                                   const struct resolved_path *resolved);
void trust_add_witness(struct resolver *resolver, struct resolved_path *resolved, const char *path);

/* active_environment.c: why an entry that starts with `first` is not to be granted, or NULL. */
const char *active_environment_objection(struct resolver *resolver, const struct entry_part *first,
                                         const struct resolved_path *wanted);

/* project_links.c: the first of `links` that lies in a project, and that `real` is not near. */
const char *project_link_leading_out(struct resolver *resolver, const text_list *links,
                                     const char *real);

/* programs.c */

/* Whether it is a file of the user's that does not start as a program does. Its mode says nothing,
 * since any command can change that. */
bool programs_is_users_data(struct resolver *resolver, const char *real);
/* The value that the command will see for a variable, or NULL. */
const char *programs_variable(struct resolver *resolver, const char *name);
/* Finds a program by name on the policy's PATH, then on ours. No path if there is none. */
struct place programs_find(struct resolver *resolver, const char *name);
void programs_make_findable(struct resolver *resolver, struct place program);
/* Grants what a program needs in order to start: its interpreters and libraries. */
void programs_grant_needs(struct resolver *resolver, const struct resolved_path *program,
                          bool libraries);
bool programs_grant_command(struct resolver *resolver);
/* A wanted path for something that `parent` names, and so trusted no more than it. */
struct resolved_path programs_need(struct resolver *resolver, const struct resolved_path *parent,
                                   const char *path, enum cause cause, unsigned rights);

/* ssh.c: `name` is a resolver's. */
const ssh_file_list *ssh_all_files(struct resolver *resolver);
ssh_file_list ssh_files_of(struct resolver *resolver, const char *name);
/* Returns whether it found anything. */
bool ssh_grant(struct resolver *resolver, struct resolved_path wanted, const char *name);
/* Says nothing unless a resolver has asked for the files. */
void ssh_advise(struct resolver *resolver);

/* libraries.c: false if the program is not an ELF file. */
bool libraries_grant(struct resolver *resolver, const struct resolved_path *program);

/* tampering.c: refuses inputs that decide what is granted, if an earlier run could have set them.
 */
bool tampering_check(struct resolver *resolver);
/* No link on the way to a hole can be changed. */
bool tampering_link_is_pinned(struct resolver *resolver, const char *link);

/* advice.c: warnings about a policy that is valid and probably not what was meant. */
void advice_give(struct resolver *resolver);
/* `offer` and the option that grants a path that a command may have chosen; or why not to. */
void advice_hint_grant(struct resolver *resolver, const char *offer, const char *real,
                       unsigned rights);
/* advice_agents.c: those about the agents' settings. */
void advice_on_agents(struct resolver *resolver);
/* advice_hidden.c: those about hidden directories. */
void advice_on_hidden(struct resolver *resolver);
/* Whether a hole of this kind with a wildcard finds this very path, here and now. */
bool advice_wildcard_finds(struct resolver *resolver, unsigned kind, const char *real);
/* advice_project.c: those about a project that reaches above the workspace. */
void advice_on_project(struct resolver *resolver);
