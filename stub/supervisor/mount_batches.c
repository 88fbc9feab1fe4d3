/* Steps that a glob can bring by the thousand. To copy any part of a mount, the kernel looks at
 * every mount that is attached to it. So these take their copies where nothing has been attached
 * yet, which keeps the time linear. */
#include "stub/supervisor/mount_plan.h"
#include "stub/supervisor/mounts.h"
#include "stub/system/beneath.h"

/* The first copy outlasts the directory, so that a new one cannot get its inode number, by which
 * the keeper knows it. The second makes it a mount point. `devices` is /dev as it was. */
static void pin(const char *path, int devices, unsigned number)
{
    const char *in_devices = places_below("/dev", path), *spot = make_path("/dev/%u", number);
    must(mkdir(spot, 0700), "make a mount point");
    for (int copy = 0; copy < 2; copy++)
        mounts_attach(mounts_clone(devices, in_devices ? in_devices : path, MOUNT_READ_ONLY), spot,
                      0);
}

/* A directory cannot be renamed while it is a mount point anywhere in the namespace. Mounting it on
 * itself would break renames into and out of it, so it becomes one out of sight instead: in a tmpfs
 * that is put on /dev, with /dev put back on top of that. */
struct mount_step *mount_batches_pin(struct mount_step *step)
{
    int devices = (int)must(open("/dev", O_ROOT), "open /dev"),
        cover = mounts_clone_named(devices, "/dev", 0);
    mounts_attach(mounts_create("tmpfs", (const char *const[]){NULL}, MOUNT_NO_DEVICES), "/dev", 0);
    for (unsigned number = 0; step && step->action == STEP_PIN; step = step->next)
        pin(step->path, devices, number++);
    mounts_attach(cover, "/dev", 0);
    close(devices);
    return step;
}

/* As many as there are descriptors for. Whatever stops one copy is reported if it is the first of
 * the next batch. */
struct mount_step *mount_batches_protect(struct mount_step *first)
{
    struct rlimit files = mounts_allow_many_descriptors();
    struct mount_step *end = first->next;
    first->mount = mounts_clone(AT_FDCWD, first->path, MOUNT_READ_ONLY);
    while (end && end->action == STEP_PROTECT &&
           (end->mount = mounts_try_clone_read_only(end->path)) >= 0)
        end = end->next;
    for (const struct mount_step *step = first; step != end; step = step->next)
        mounts_attach(step->mount, step->path, 0);
    mounts_restore_descriptor_limit(files);
    return end;
}
