/* In a user namespace root's files belong to nobody, and ssh refuses to include such a file. So
 * each that the blob lists is covered with a read-only copy of the user's. This comes before
 * Landlock's rules and the holes, which then find the copy wherever they would have found the file.
 */
#include "stub/supervisor/mount_plan.h"
#include "stub/supervisor/mounts.h"
#include "stub/supervisor/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/sendfile.h>

enum { LARGEST_COPY = 16 << 20 };

/* ssh refuses a file that others can write, and must go on doing so. */
static bool is_roots_alone(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == 0 &&
           !(status.st_mode & (S_IWGRP | S_IWOTH)) && status.st_size <= LARGEST_COPY;
}

struct path_list *owned_copies_choose(struct launch *launch)
{
    struct path_list *chosen = NULL;
    BLOB_EACH (record, &launch->blob, BLOB_OWNED_COPIES) {
        record.flags = BLOB_SKIP_MISSING | BLOB_SKIP_QUIETLY;
        int file = geteuid() == 0 ? -1 : launch_open(launch, &record);
        if (file < 0)
            continue;
        if (is_roots_alone(file))
            path_list_add(&chosen, launch_path(launch, &record));
        close(file);
    }
    return chosen;
}

static void plan_copy(struct mount_plan *plan, int store, const char *name, const char *path)
{
    int original = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    /* ssh will not be able to read it either. */
    if (original < 0 && files_is_absence(errno))
        return;
    const char *what = make_path("copy %s", path);
    must(original, what);
    int copy = (int)must(openat(store, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444), what);
    while (must(sendfile(copy, original, NULL, LARGEST_COPY), what))
        ;
    close(copy);
    close(original);
    mount_plan_add(plan, (struct mount_step){
                             STEP_ATTACH, path,
                             .mount = mounts_clone(store, name, MOUNT_READ_ONLY | MOUNT_NO_EXEC)});
}

/* A file can be bound only from a mount that is attached. So the copies' own is put out of sight as
 * a pinned directory is: on /dev, with /dev back on top of it. */
static int attach_store(void)
{
    int cover = mounts_clone(AT_FDCWD, "/dev", 0);
    int store = mounts_create("tmpfs", (const char *const[]){"mode", "0700", NULL}, 0);
    mounts_attach((int)must(fcntl(store, F_DUPFD_CLOEXEC, 0), "keep ssh's settings"), "/dev", 0);
    mounts_attach(cover, "/dev", 0);
    return store;
}

void owned_copies_cover(struct supervisor *supervisor)
{
    struct mount_plan plan = {0};
    const struct path_list *next = supervisor->files_to_copy;
    /* Capabilities are all dropped in a user namespace, and only there. */
    if (!next || !supervisor->launch.drops_all_capabilities)
        return;
    /* A run that needs only a network namespace must start where mounts are refused. */
    if (!supervisor->mount_namespace &&
        (unshare(CLONE_NEWNS) < 0 || machine_make_mounts_private() < 0)) {
        say("warning: mounts are refused here, so ssh will not accept the owner of %s", next->path);
        return;
    }
    int store = attach_store();
    for (unsigned count = 0; next; next = next->next)
        plan_copy(&plan, store, make_path("%u", count++), next->path);
    close(store);
    mount_plan_carry_out(&plan);
    launch_rebind_roots(&supervisor->launch);
}
