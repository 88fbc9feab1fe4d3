/* Git's configuration files. Git decides what is valid here, so the text need not be UTF-8. The
 * files may hold tokens, so a mistake is given as a line's number alone. */
#pragma once

#include "stub/system/containers/text.h"

enum { GITCONFIG_DEEPEST_INCLUDE = 10 }; /* as in git */

/* `[http "https://a.test"] sslCAInfo = x` has the section "http" and the key "sslcainfo". */
struct gitconfig_entry {
    const char *section;    /* in lower case; "" before the first heading */
    const char *subsection; /* or NULL */
    const char *key;        /* in lower case */
    const char *value;      /* NULL for a key with no "=", which means true */
    uint32_t line;
};

struct gitconfig {
    LIST(struct gitconfig_entry) entries; /* in the file's order, as far as it is valid */
    uint32_t bad_line;                    /* where git would stop, or 0 */
};

/* `text` has a NUL after it. Includes are entries like any other, and are not followed. */
struct gitconfig gitconfig_parse(struct arena *arena, const char *text, size_t size);
/* As git reads a value that is a path, taking git to be installed in /usr. The result may be
 * relative. NULL if it starts at a home that is not known. `own_home` may be NULL. */
const char *gitconfig_expand_path(struct arena *arena, const char *value, const char *own_home);
