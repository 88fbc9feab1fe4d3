#include "stub/system/beneath.h"

#include "stub/blob/blob.h"
#include "stub/system/kernel.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static int open_in_one_call(int directory, const char *path, unsigned flags)
{
#if defined(__linux__)
    struct kernel_open_how how = {.flags = O_NAME_ONLY | flags,
                                  .resolve = KERNEL_RESOLVE_NO_SYMLINKS};
    return (int)syscall(KERNEL_OPENAT2, directory, path, &how, sizeof how);
#else
    (void)directory, (void)path, (void)flags;
    errno = ENOSYS;
    return -1;
#endif
}

static int close_keeping_errno(int descriptor)
{
    int error = errno;
    close(descriptor);
    errno = error;
    return -1;
}

static int make(int directory, const char *name, unsigned create)
{
    if (create == BLOB_CREATE_DIRECTORY)
        return mkdirat(directory, name, 0700);
    int file = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return file < 0 ? -1 : close(file);
}

static int open_part(int directory, const char *name, unsigned create)
{
    int next = openat(directory, name, O_NAME_ONLY | O_NOFOLLOW);
    /* EEXIST: another launch got there first. */
    if (next < 0 && errno == ENOENT && create &&
        (make(directory, name, create) == 0 || errno == EEXIST))
        next = openat(directory, name, O_NAME_ONLY | O_NOFOLLOW);
    struct stat status;
    if (next < 0 || fstat(next, &status) < 0)
        return next < 0 ? -1 : close_keeping_errno(next);
    errno = ELOOP;
    return S_ISLNK(status.st_mode) ? close_keeping_errno(next) : next;
}

static int walk(int directory, const char *path, unsigned create)
{
    char parts[BLOB_PATH_SIZE];
    errno = ENAMETOOLONG;
    if (strlen(path) >= sizeof parts)
        return -1;
    memcpy(parts, path, strlen(path) + 1);
    int current = directory;
    for (char *name = parts, *slash; name && current >= 0; name = slash ? slash + 1 : NULL) {
        if ((slash = strchr(name, '/')))
            *slash = '\0';
        int next = open_part(current, name, slash && create ? BLOB_CREATE_DIRECTORY : create);
        if (current != directory)
            close_keeping_errno(current);
        current = next;
    }
    return current;
}

int beneath_open(int directory, const char *path, unsigned create)
{
    path = *path ? path : ".";
    int opened = open_in_one_call(directory, path, 0);
    /* On old kernels our own filter refuses openat2, so a nested launch has to walk. */
    if (opened < 0 && (errno == ENOSYS || errno == EPERM || (errno == ENOENT && create)))
        return walk(directory, path, create);
    return opened;
}

int beneath_open_linkless(const char *path)
{
    return open_in_one_call(AT_FDCWD, path, O_DIRECTORY);
}
