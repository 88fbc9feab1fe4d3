/* Where the roots are, as text. The compiler and the stub both ask here, so they cannot disagree.
 * Nothing in this module touches the file system. */
#pragma once

#include "stub/blob/blob.h"

/* How many symlinks Linux follows in one path. */
enum { PLACES_MOST_LINKS = 40 };

const char *places_variable(char *const *environment, const char *name);
/* The XDG variable that moves a root, or NULL. */
const char *places_xdg_name(enum blob_root root);
/* Where that root is below home when the variable is unset, or NULL. */
const char *places_xdg_default(enum blob_target target, enum blob_root root);

/* Home or an XDG directory. False if the environment does not give one. */
bool places_locate(char *const *environment, enum blob_target target, enum blob_root root,
                   char path[BLOB_PATH_SIZE]);

/* The private temporary directory is base/user/workspace. */
struct places_temp {
    char base[BLOB_PATH_SIZE], user[20], workspace[17];
};
/* Profiles written for the Go bulle grant this path below $TMP without asking for it to be made. */
#define PLACES_LEGACY_TEMP "bulle/tmp"
/* In place of the workspace's name: where those are that last for one run. */
#define PLACES_FRESH_TEMP "fresh"

void places_locate_temp(char *const *environment, unsigned uid, const char *workspace,
                        struct places_temp *temp);

/* Copies an absolute path without its repeated slashes and "." parts. False for anything else,
 * including a path with "..". */
bool places_clean(const char *text, char path[BLOB_PATH_SIZE]);
/* What follows `directory` in `path`: "" if they are equal, NULL if `path` is not inside. Both are
 * clean, and both absolute or both relative. */
const char *places_below(const char *directory, const char *path);
/* Whether a file name matches a pattern in which only `*` is special. */
bool places_match(const char *pattern, const char *name);
/* The same, with another byte as the wildcard. */
bool places_match_span(char star, const char *pattern, const char *end, const char *name);

/* A grant of / without writing is "read anywhere", which does not mean what is typed elsewhere. */
bool blob_rule_spares_terminals(const struct blob_record *rule);
/* For a name in /dev. "tty" is not one, since it is the command's own. */
bool places_is_terminal(const char *name);
