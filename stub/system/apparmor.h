/* Where AppArmor restricts user namespaces, as on Ubuntu 24.04, the supervisor needs a profile. */
#pragma once

#include "stub/blob/blob.h"

#define APPARMOR_RESTRICTION "kernel.apparmor_restrict_unprivileged_userns"

/* The profile's name, which is its file's too: "usr.bin.bulle-supervisor". Each installation has
 * its own. `program` is a real path. */
void apparmor_profile_name(const char *program, char name[BLOB_PATH_SIZE]);
/* Whether a byte of a path needs no escape in a profile. */
bool apparmor_is_plain(char byte);
