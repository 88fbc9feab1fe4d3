/* A /dev/shm of the command's own, for a policy that has no private view. POSIX semaphores can live
 * nowhere else, and a grant of the host's would let it change other programs' memory. */
#include "stub/blob/places.h"
#include "stub/exec/landlock.h"
#include "stub/supervisor/mount_plan.h"
#include "stub/supervisor/mounts.h"
#include "stub/system/beneath.h"
#include "stub/system/files.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/mount.h>

static const char directory[] = "/dev/shm";

static void count_name(const char *name, void *count)
{
    (void)name;
    ++*(size_t *)count;
}

/* A root's name may lead here through a link, as ~/.cache often does. */
static bool holds_a_write_grant(struct launch *launch)
{
    char real[PATH_MAX];
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        const char *path = rule.flags & BLOB_WRITE ? launch_path(launch, &rule) : NULL;
        if (path && places_below(directory, realpath(path, real) ? real : path))
            return true;
    }
    return places_below(directory, launch->roots[BLOB_ROOT_WORKSPACE].path);
}

/* The host's files stay readable underneath, where the kernel has an overlay to offer. */
static void show_hosts_files(int hosts)
{
    const char *upper = "/dev/shm/upper", *work = "/dev/shm/work";
    if (mkdir(upper, 0700) == 0 && mkdir(work, 0700) == 0 &&
        mount("overlay", directory, "overlay", MS_NOSUID | MS_NODEV,
              make_path("lowerdir=/proc/self/fd/%u,upperdir=%s,workdir=%s,userxattr",
                        (unsigned)hosts, upper, work)) == 0)
        return;
    rmdir(upper);
    rmdir(work);
}

void shared_memory_replace(struct mount_plan *plan, struct launch *launch)
{
    size_t names = 0;
    int hosts = holds_a_write_grant(launch) ? -1 : beneath_open_linkless(directory);
    if (hosts < 0)
        return;
    files_list(directory, count_name, &names);
    mount_plan_add(plan,
                   (struct mount_step){STEP_ATTACH, directory,
                                       .mount = mounts_create("tmpfs", (const char *const[]){NULL},
                                                              MOUNT_NO_DEVICES)});
    mount_plan_carry_out(plan);
    if (names)
        show_hosts_files(hosts);
    close(hosts);
    int own = (int)must(open(directory, O_ROOT), "open /dev/shm");
    landlock_grant_private(launch, own, BLOB_READ | BLOB_WRITE);
    close(own);
}
