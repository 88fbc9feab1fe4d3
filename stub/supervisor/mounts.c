#include "stub/supervisor/mounts.h"

#include "stub/blob/blob.h"
#include "stub/exec/runtime.h"
#include "stub/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

static long check(long result, const char *verb, const char *what)
{
    if (result < 0)
        die(STATUS_SETUP, "cannot %s %s: %s", verb, *what ? what : "a granted path",
            strerror(errno));
    return result;
}

static long set_attributes(int mount, unsigned attributes, unsigned flags)
{
    struct kernel_mount_attributes change = {.set = attributes};
    return syscall(KERNEL_MOUNT_SETATTR, mount, "", AT_EMPTY_PATH | flags, &change, sizeof change);
}

static long open_copy(int directory, const char *path)
{
    return syscall(KERNEL_OPEN_TREE, directory, path,
                   KERNEL_OPEN_TREE_CLONE | O_CLOEXEC | KERNEL_AT_RECURSIVE | AT_SYMLINK_NOFOLLOW |
                       AT_EMPTY_PATH);
}

static int clone_tree(int directory, const char *path, const char *name, unsigned attributes)
{
    int mount = (int)check(open_copy(directory, path), "bind", name);
    if (attributes)
        check(set_attributes(mount, attributes, KERNEL_AT_RECURSIVE), "restrict", name);
    return mount;
}

int mounts_clone(int directory, const char *path, unsigned attributes)
{
    return clone_tree(directory, path, path, attributes);
}

int mounts_clone_named(int source, const char *name, unsigned attributes)
{
    return clone_tree(source, "", name, attributes);
}

int mounts_try_clone_read_only(const char *path)
{
    int mount = (int)open_copy(AT_FDCWD, path);
    if (mount >= 0)
        check(set_attributes(mount, MOUNT_READ_ONLY, KERNEL_AT_RECURSIVE), "restrict", path);
    return mount;
}

struct rlimit mounts_allow_many_descriptors(void)
{
    struct rlimit files;
    must(getrlimit(RLIMIT_NOFILE, &files), "read a resource limit");
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    return files;
}

void mounts_restore_descriptor_limit(struct rlimit files)
{
    must(setrlimit(RLIMIT_NOFILE, &files), "restore a resource limit");
}

int mounts_create(const char *type, const char *const *options, unsigned attributes)
{
    int context = (int)check(syscall(KERNEL_FSOPEN, type, KERNEL_FS_CLOEXEC), "mount", type);
    for (; *options; options += 2)
        check(syscall(KERNEL_FSCONFIG, context, KERNEL_FSCONFIG_SET_STRING, options[0], options[1],
                      0),
              "mount", type);
    check(syscall(KERNEL_FSCONFIG, context, KERNEL_FSCONFIG_CREATE, NULL, NULL, 0), "mount", type);
    int mount =
        (int)check(syscall(KERNEL_FSMOUNT, context, KERNEL_FS_CLOEXEC, attributes | MOUNT_NO_SUID),
                   "mount", type);
    close(context);
    return mount;
}

void mounts_attach(int mount, const char *path, unsigned flags)
{
    check(
        syscall(KERNEL_MOVE_MOUNT, mount, "", AT_FDCWD, path, KERNEL_MOVE_FROM_DESCRIPTOR | flags),
        "mount on", path);
    close(mount);
}

void mounts_make_read_only(int mount, const char *name)
{
    check(set_attributes(mount, MOUNT_READ_ONLY, 0), "restrict", name);
}

int mounts_create_terminals(void)
{
    return mounts_create("devpts", (const char *const[]){"ptmxmode", "0666", "mode", "0620", NULL},
                         MOUNT_NO_EXEC);
}

bool mounts_attach_on(int mount, int target, const char *name)
{
    long result = syscall(KERNEL_MOVE_MOUNT, mount, "", target, "",
                          KERNEL_MOVE_FROM_DESCRIPTOR | KERNEL_MOVE_TO_DESCRIPTOR);
    check(result < 0 && errno == ENOENT ? 0 : result, "mount on", name);
    close(mount);
    return result == 0;
}

/* A device on a nodev mount cannot be opened, and git does not list one as a new file. */
int mounts_create_blank(bool is_directory)
{
    unsigned attributes = MOUNT_READ_ONLY | MOUNT_NO_DEVICES | MOUNT_NO_EXEC;
    return is_directory
               ? mounts_create("tmpfs", (const char *const[]){"mode", "0", NULL}, attributes)
               : mounts_clone(AT_FDCWD, "/dev/null", attributes);
}

/* By descriptor, since another run may be swapping names there. */
void mounts_cover(const char *path)
{
    int file = openat(AT_FDCWD, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0 && (files_is_absence(errno) || errno == ESTALE || errno == ENOTCONN))
        return;
    /* EINVAL says that it is no mount yet. */
    if (set_attributes((int)check(file, "restrict", path), MOUNT_READ_ONLY, KERNEL_AT_RECURSIVE) <
        0) {
        check(errno == EINVAL ? 0 : -1, "restrict", path);
        mounts_attach_on(clone_tree(file, "", path, MOUNT_READ_ONLY), file, path);
    }
    close(file);
}

uint64_t mounts_number_at(const char *path)
{
    struct kernel_statx status = {0};
    return syscall(SYS_statx, AT_FDCWD, path, 0, KERNEL_STATX_MOUNT_ID, &status) == 0
               ? status.mount_id
               : 0;
}

const char *mounts_path_of(int descriptor)
{
    char path[BLOB_PATH_SIZE];
    long size =
        readlink(make_path("/proc/self/fd/%u", (unsigned)descriptor), path, sizeof path - 1);
    if (size < 0 && errno == ENAMETOOLONG)
        return NULL;
    path[must(size, "make a private view without /proc")] = '\0';
    return make_path("%s", path);
}
