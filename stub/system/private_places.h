/* The places that a private view treats specially. The supervisor builds them, and the audit,
 * `bulle show` and `bulle clean` speak of them. */
#pragma once

#include <stdbool.h>

/* Fresh for each run, as is the runtime directory. Ends with NULL. */
extern const char *const private_fresh_directories[];

/* Below $STATE. Each kept home has a directory there, which holds:
 *
 *   home           what the command sees as its home
 *   workspace      the path of the workspace that it serves
 *   mount-points   what the last launch made in `home`, to mount grants on or to lead to them
 *
 * A launch locks that directory until its mounts show that it is in use. */
#define KEPT_HOMES "bulle/homes"

enum { KEPT_HOME_NAME_SIZE = 64 };

/* As "claude-0123456789abcdef". The digits are those that name the workspace's $TMP. */
void kept_home_name(const char *agent, const char *workspace, char name[KEPT_HOME_NAME_SIZE]);
/* Whether a process other than this one has it mounted, or that cannot be told. A supervised
 * command gives its front, which shares its mounts as its parent does; any other caller gives 0. */
bool kept_home_is_in_use(const char *name, int front);
