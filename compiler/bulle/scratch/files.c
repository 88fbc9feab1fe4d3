#include "compiler/bulle/scratch/files.h"

#include "compiler/host/path.h"
#include "stub/system/identity.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__linux__)
#include <linux/magic.h>
#include <sys/statfs.h>
#endif

#if defined(__APPLE__)
#define renameat2 renameatx_np
#define RENAME_EXCHANGE RENAME_SWAP
#define RENAME_NOREPLACE RENAME_EXCL
#endif

bool file_tree_open(struct arena *arena, const char *path, struct file_tree *tree)
{
    *tree = (struct file_tree){arena, path, open(path, O_ROOT), -1, NULL};
    return tree->top >= 0;
}

int file_tree_parent(struct file_tree *tree, const char *path)
{
    size_t size = (size_t)(path_name(path) - path);
    if (!size)
        return tree->top;
    if (tree->last >= 0 && strlen(tree->last_path) == size - 1 &&
        !memcmp(tree->last_path, path, size - 1))
        return tree->last;
    file_close(tree->last, true);
    tree->last_path = path_parent(tree->arena, path);
    return tree->last = beneath_open(tree->top, tree->last_path, 0);
}

bool file_tree_stat(struct file_tree *tree, const char *path, struct stat *status)
{
    int parent = file_tree_parent(tree, path);
    return parent >= 0 && fstatat(parent, path_name(path), status, AT_SYMLINK_NOFOLLOW) == 0;
}

bool file_tree_list(struct file_tree *tree, const char *path, text_list *names)
{
    int parent = file_tree_parent(tree, path);
    int directory = parent < 0 ? -1 : file_open_directory(parent, *path ? path_name(path) : ".");
    DIR *stream = directory < 0 ? NULL : fdopendir(directory);
    *names = (text_list){0};
    if (!stream)
        return file_close(directory, false);
    for (const struct dirent *entry; errno = 0, (entry = readdir(stream));)
        if (!text_is_among(entry->d_name, TEXTS(".", "..")))
            LIST_PUSH(tree->arena, names, text_duplicate(tree->arena, entry->d_name));
    int error = errno;
    closedir(stream);
    errno = error;
    return !error;
}

void file_tree_close(struct file_tree *tree)
{
    file_close(tree->top, true);
    file_close(tree->last, true);
    tree->top = tree->last = -1;
}

bool file_is_absent(int error)
{
    return error == ENOENT || error == ENOTDIR || error == ELOOP;
}

bool file_close(int descriptor, bool result)
{
    int error = errno;
    if (descriptor >= 0)
        close(descriptor);
    errno = error;
    return result;
}

int file_open(int directory, const char *name)
{
    return openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

int file_open_directory(int directory, const char *name)
{
    return openat(directory, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int file_create(int directory, const char *name, unsigned mode)
{
    int file = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0 || fchmod(file, (mode_t)mode) == 0)
        return file;
    file_close(file, false);
    return -1;
}

bool file_set_directory_mode(int directory, const char *name, unsigned mode)
{
    struct stat status;
    int opened = file_open_directory(directory, name);
    return file_close(opened, opened >= 0 && fstat(opened, &status) == 0 &&
                                  ((status.st_mode & 0777) == mode ||
                                   fchmod(opened, (status.st_mode & 07000) | (mode_t)mode) == 0));
}

bool file_make_directory(int directory, const char *name, unsigned mode)
{
    return (mkdirat(directory, name, (mode_t)mode) == 0 || errno == EEXIST) &&
           file_set_directory_mode(directory, name, mode);
}

bool file_sync(int directory, const char *name)
{
    int file = file_open(directory, name);
    return file_close(file, file >= 0 && (fsync(file) == 0 || errno == EINVAL));
}

/* Returns how much it copied; 0 or less if the bytes have to be read and written instead. */
static ssize_t copy_in_kernel(struct file_range from, struct file_range to, uint64_t size)
{
#if defined(__linux__)
    enum { LARGEST_PIECE = 64 << 20 };
    off_t source = (off_t)from.offset, target = (off_t)to.offset;
    return copy_file_range(from.file, &source, to.file, &target,
                           size < LARGEST_PIECE ? (size_t)size : LARGEST_PIECE, 0);
#else
    (void)from, (void)to, (void)size;
    return 0;
#endif
}

static ssize_t copy_through_memory(struct file_range from, struct file_range to, uint64_t size)
{
    char bytes[65536];
    ssize_t got = pread(from.file, bytes, size < sizeof bytes ? (size_t)size : sizeof bytes,
                        (off_t)from.offset);
    return got <= 0 ? got : pwrite(to.file, bytes, (size_t)got, (off_t)to.offset);
}

bool file_copy(struct file_range from, struct file_range to, uint64_t *size, bool share,
               struct progress *progress)
{
    for (uint64_t left = *size; left;) {
        ssize_t copied = share ? copy_in_kernel(from, to, left) : 0;
        share = copied > 0;
        copied = share ? copied : copy_through_memory(from, to, left);
        if (copied <= 0) {
            *size -= left;
            return copied == 0;
        }
        from.offset += (uint64_t)copied;
        to.offset += (uint64_t)copied;
        left -= (uint64_t)copied;
        progress_tick(progress);
    }
    return true;
}

bool file_exchange(int directory, const char *name, int other_directory, const char *other_name)
{
    return renameat2(directory, name, other_directory, other_name, RENAME_EXCHANGE) == 0;
}

bool file_is_same(int directory, const char *name, int other_directory, const char *other_name)
{
    struct stat one, other;
    int error = errno;
    bool is_same = fstatat(directory, name, &one, AT_SYMLINK_NOFOLLOW) == 0 &&
                   fstatat(other_directory, other_name, &other, AT_SYMLINK_NOFOLLOW) == 0 &&
                   identity_equal(identity_of(&one), identity_of(&other));
    errno = error;
    return is_same;
}

/* NFS has no such rename, but a new link never replaces anything either. If the link is there
 * already, an earlier move was cut short. */
bool file_move(int directory, const char *name, int to_directory, const char *to_name)
{
    if (renameat2(directory, name, to_directory, to_name, RENAME_NOREPLACE) == 0)
        return true;
    return ((errno == EINVAL && linkat(directory, name, to_directory, to_name, 0) == 0) ||
            (errno == EEXIST && file_is_same(directory, name, to_directory, to_name))) &&
           unlinkat(directory, name, 0) == 0;
}

/* The kernel gives no read lease on a file that has a writer. One that comes while we hold the
 * lease sends us a signal, so that is made one which does nothing. */
bool file_is_open_for_writing(int directory, const char *name)
{
#if defined(__linux__)
    int file = file_open(directory, name);
    return file_close(file, file >= 0 && fcntl(file, F_SETSIG, SIGURG) == 0 &&
                                fcntl(file, F_SETLEASE, F_RDLCK) < 0 && errno == EAGAIN);
#else
    (void)directory, (void)name;
    return false;
#endif
}

bool file_digest(int directory, const char *name, size_t size, char digest[SHA256_HEX_SIZE])
{
    int file = file_open(directory, name);
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : "";
    if (file_close(file, bytes == MAP_FAILED))
        return false;
    sha256_hex(bytes, size, digest);
    if (size)
        munmap(bytes, size);
    return true;
}

bool file_times_show_writes(const char *path)
{
#if defined(__linux__)
    struct statfs system;
    return statfs(path, &system) == 0 && system.f_type != TMPFS_MAGIC &&
           system.f_type != RAMFS_MAGIC;
#else
    (void)path;
    return true;
#endif
}
