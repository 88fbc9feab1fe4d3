/* What this machine offers a supervised run. Asking changes nothing, so `bulle show` and
 * `bulle doctor` ask the same questions as the supervisor, and get the same answers. */
#pragma once

#include "stub/blob/blob.h"
#include "stub/system/files.h"

#include <sys/types.h>

/* Bit N is the controller for limit N. */
enum { MACHINE_CONTROLLERS = 1 << BLOB_MEMORY | 1 << BLOB_CPU | 1 << BLOB_PROCESSES };

struct delegation {
    char parent[BLOB_PATH_SIZE]; /* where a run's cgroup would be made; "" if nowhere */
    size_t mount_size;           /* how much of that is the mount point */
    unsigned controllers;        /* those of the wanted ones that it can have there */
    const char *problem;         /* why something is lacking, with the remedy; or NULL */
};

/* delegation.c */
void machine_find_delegation(unsigned wanted, struct delegation *delegation);
/* Why a command could lift its limits, or NULL. `can_write` is asked of each place where cgroup v2
 * is mounted, since they all show the same files. */
const char *machine_cgroup_exposure(bool (*can_write)(const char *point, void *context),
                                    void *context);
const char *machine_controller_name(unsigned limit);

/* userns.c: unshares `flags` along with a user namespace in which we keep our ids. Returns NULL,
 * or the cause and the remedy. */
const char *machine_unshare(int flags);
/* Whether AppArmor, a container or an outer sandbox may let the namespace be entered and then
 * refuse to set it up. There is no way back out of one. */
bool machine_unshare_may_fail_halfway(void);
int machine_make_mounts_private(void);
/* Tries machine_unshare in a child that is then thrown away; with `mount_proc`, a fresh /proc too.
 */
const char *machine_try_namespaces(bool mount_proc);
/* Needs a pid namespace that this process is in. */
int machine_mount_proc(const char *path);

/* machine.c */

/* Whether this open /proc gives processes the ids that they have in our pid namespace. */
bool machine_proc_is_own(int proc);

enum tree_holder { TREE_UNHELD, TREE_IN_CGROUP, TREE_BY_SUBREAPER, TREE_IN_PID_NAMESPACE };

struct tree_plan {
    enum tree_holder holder;
    bool pid_namespace; /* as the holder, or to keep the command from signalling the supervisor */
    const char *problem;
};

/* How a process tree can be ended whole. `try_namespaces` answers as machine_try_namespaces does in
 * the supervisor. */
struct tree_plan machine_plan_tree(unsigned abi, bool has_cgroup,
                                   const char *(*try_namespaces)(bool mount_proc, void *context),
                                   void *context);
const char *machine_holder_name(enum tree_holder holder);
