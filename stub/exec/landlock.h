/* Turns a blob's rules into a Landlock ruleset, which is kept in the launch. */
#pragma once

#include "stub/exec/launch.h"

/* An empty ruleset. Every right that the kernel has is handled, and so denied unless granted. */
void landlock_start(struct launch *launch);
/* Grants some of BLOB_RIGHTS on a file or a directory. */
void landlock_grant(const struct launch *launch, int descriptor, unsigned rights);
/* The same without the Unix sockets of other programs, which a grant mounted below could hold. With
 * no rights, the directory can only be listed. */
void landlock_grant_private(const struct launch *launch, int directory, unsigned rights);
void landlock_grant_port(const struct launch *launch, enum blob_port kind, unsigned port);
/* Adds an open write grant, unless it is a device, to a set that has room for it. */
void landlock_note_writable(struct identities *writable, int file);
void landlock_grant_rule(struct launch *launch, const struct blob_record *rule);
void landlock_grant_sockets_and_ports(struct launch *launch);
/* Lets the command open an inherited descriptor's file anew, with the access that it has. */
void landlock_grant_inherited(const struct launch *launch, int descriptor);
/* As the kernel takes it. The object is a descriptor or a port. */
long landlock_add_rule(const struct launch *launch, unsigned type, int64_t object, uint64_t access);
/* Starts the ruleset, and adds all that the blob grants. */
void landlock_build(struct launch *launch);

/* linux.c: drops capabilities, enters the ruleset and installs the filter. */
void launch_confine(const struct launch *launch);
/* Its three steps, for a launcher, which leaves only the second to its jobs. */
void launch_drop_privileges(const struct launch *launch);
void launch_enter_ruleset(const struct launch *launch);
void launch_install_filter(const struct launch *launch);
/* What follows that in launch_confine_and_exec. */
_Noreturn void launch_exec_confined(struct launch *launch);

/* Closes all above 2, but the kept ones and those that report on the launch. */
void launch_close_other_descriptors(const struct launch *launch);
