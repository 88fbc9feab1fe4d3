/* /etc/bulle, where a machine's administrator keeps its ceiling, its signers and a team's profiles.
 */
#pragma once

#include "compiler/host/host.h"

#define SITE_DIRECTORY "/etc/bulle"
#define SITE_CEILING SITE_DIRECTORY "/ceiling.blob"
#define SITE_SIGNERS SITE_DIRECTORY "/allowed_signers"
#define SITE_PROFILES SITE_DIRECTORY "/profiles"

/* False only if the path, which lies in that directory, is sure to be absent. One that cannot be
 * looked at counts as there, so that reading it fails. A machine without the directory pays for one
 * lookup, however often this is called. */
bool site_has(struct host *host, const char *path);
/* The file, or a directory on the way to it, that someone other than root can change; or NULL. */
const char *site_part_not_kept_by_root(struct host *host, const char *path);
/* Reports such a part as an error, for a file that grants something. */
bool site_require_kept_by_root(struct host *host, const char *path);
