/* Tool resolvers, such as `npm:cache`: where a toolchain keeps its files. */
#pragma once

#include "compiler/host/roots.h"

enum tool_method {
    BY_SETTINGS,
    BY_GO_SETTINGS,
    BY_NPM_PREFIX,
    BY_MISE_SETTINGS,
    BY_ASKING,
    BY_SSH_SETTINGS,
    BY_GIT_SETTINGS,
    BY_GIT_HOOKS,
    BY_GIT_WORKTREE
};

struct tool_query {
    const char *name, *summary;
    enum tool_method method;
    /* The settings, in the order that they are tried. */
    const char *variables[2];
    struct place file;
    const char *key;
    struct place usual;
    /* The command line, when the tool has to be asked. */
    const char *command[5];
};

enum { TOOL_MOST_PLACES = 32 };

/* A file that the tool will miss. */
struct tool_withheld {
    const char *path, *why;
};

struct tool_answer {
    /* A place under the system root has an absolute path here, and has yet to be checked. */
    struct place places[TOOL_MOST_PLACES];
    size_t count;
    const char *witness; /* the file that gave the answer, or NULL */
    const char *problem;
    LIST(struct tool_withheld) withheld;
};

/* Ends with an entry that has no name. */
extern const struct tool_query tool_queries[];

/* NULL, after an error with a suggestion, if there is no such resolver. */
const struct tool_query *tools_find(struct report *report, const char *name, struct location where);
/* Git's answers have no bound, and witnesses of their own, so for these tools_ask gives only enough
 * to show. The whole is in git_settings.h and git_worktree.c. */
bool tools_belongs_to_git(const struct tool_query *query);
struct tool_answer tools_ask(struct host *host, const struct roots *roots,
                             const struct tool_query *query);

/* mise.c */
struct tool_answer mise_settings(struct host *host, const struct roots *roots);
