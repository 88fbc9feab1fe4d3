/* Steps that a glob can bring by the thousand. To copy any part of a mount, the kernel looks at
 * every mount that is attached to it. So these take their copies where nothing has been attached
 * yet, which keeps the time linear. */
#include "stub/supervisor/mount_plan.h"
#include "stub/supervisor/mounts.h"
#include "stub/system/beneath.h"

/* Returns the first step that is left out. The directory is never /, which holds /dev. It is above
 * the first pin if it can be, since removing it from outside would drop the /dev on top of it. */
static struct mount_step *find_common_directory(struct mount_step *step, const char **common)
{
    char *parent = make_path("%s", step->path);
    *strrchr(parent, '/') = '\0';
    for (*common = *parent ? parent : step->path; step && step->action == STEP_PIN;
         step = step->next) {
        const char *wider = places_below(*common, step->path)
                                ? *common
                                : path_common_directory(*common, step->path);
        if (!wider[1])
            break;
        *common = wider;
    }
    return step;
}

/* A directory cannot be renamed while it is a mount point anywhere in the namespace. Mounting it on
 * itself would break renames into and out of it, so it becomes one out of sight instead: in a copy
 * of the tree that is put on /dev, with /dev put back on top of that. */
struct mount_step *mount_batches_pin(struct mount_step *first)
{
    const char *common;
    struct mount_step *end = find_common_directory(first, &common);
    int devices = mounts_clone(AT_FDCWD, "/dev", 0),
        original = (int)must(open(common, O_ROOT | O_NOFOLLOW), make_path("open %s", common));
    mounts_attach(mounts_clone_named(original, common, MOUNT_READ_ONLY), "/dev", 0);
    for (const struct mount_step *step = first; step != end; step = step->next) {
        const char *below = places_below(common, step->path);
        if (*below)
            mounts_attach(mounts_clone(original, below, MOUNT_READ_ONLY),
                          make_path("/dev/%s", below), 0);
    }
    mounts_attach(devices, "/dev", 0);
    close(original);
    return end;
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
