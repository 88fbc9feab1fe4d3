/* Copies and removes single files, in trees that may hold anyone's links. */
#include "compiler/bulle/scratch/scratch.h"
#include "compiler/host/write.h"
#include "stub/system/beneath.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool copy_bytes(int from, int to)
{
    char bytes[65536];
    ssize_t size;
    while ((size = read(from, bytes, sizeof bytes)) > 0)
        if (!write_all(to, bytes, (size_t)size))
            return false;
    return size == 0;
}

static bool copy_file(const char *source, int directory, const char *name,
                      const struct stat *status)
{
    char target[BLOB_PATH_SIZE] = {0};
    if (S_ISLNK(status->st_mode))
        return readlink(source, target, sizeof target - 1) > 0 &&
               symlinkat(target, directory, name) == 0;
    int from = open(source, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    int to = from < 0 ? -1 : openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool copied = to >= 0 && fchmod(to, status->st_mode & 0777) == 0 && copy_bytes(from, to);
    int error = errno;
    close(from);
    errno = error;
    return to >= 0 && close(to) == 0 && copied;
}

bool scratch_copy(struct arena *arena, const char *source, int top, const char *path)
{
    struct stat status;
    if (lstat(source, &status) < 0 || !(S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)))
        return true;
    int directory = beneath_open(top, path_parent(arena, path), BLOB_CREATE_DIRECTORY);
    if (directory < 0)
        return false;
    write_remove_at(directory, path_name(path));
    bool copied = copy_file(source, directory, path_name(path), &status);
    int error = errno;
    close(directory);
    errno = error;
    return copied;
}

void scratch_unlink(struct arena *arena, int top, const char *path)
{
    int directory = beneath_open(top, path_parent(arena, path), 0);
    if (directory < 0)
        return;
    if (unlinkat(directory, path_name(path), 0) < 0)
        unlinkat(directory, path_name(path), AT_REMOVEDIR);
    close(directory);
}
