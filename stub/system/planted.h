/* The rule on planted links, which the compiler, the audit and the stub all ask here. An earlier
 * run may have made any symlink that lies inside a write grant, so such a link must not decide
 * where a root, the workspace or an input of the policy is. */
#pragma once

/* Whether a command with a write grant on `granted` could have made `link`. Returns 1, 0, or -1
 * with errno set. A grant of / does not count, since such a command has nothing to gain. */
int planted_link_is_possible(const char *link, const char *granted);
