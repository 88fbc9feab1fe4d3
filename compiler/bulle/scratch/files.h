/* Single files in trees that may hold anyone's links. Nothing here follows one, and a failure
 * leaves its cause in errno. */
#pragma once

#include "compiler/host/progress.h"
#include "stub/blob/sha256.h"
#include "stub/system/beneath.h"

#include <sys/stat.h>

#if defined(__APPLE__)
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec
#endif

/* Opens the directories of a tree. The last stays open, as the next path is likely to share it. */
struct file_tree {
    struct arena *arena;
    const char *path;
    int top, last;
    const char *last_path;
};

bool file_tree_open(struct arena *arena, const char *path, struct file_tree *tree);
/* The directory that holds `path`, good until the next call; or -1. */
int file_tree_parent(struct file_tree *tree, const char *path);
bool file_tree_stat(struct file_tree *tree, const char *path, struct stat *status);
/* The names in a directory, in no order. */
bool file_tree_list(struct file_tree *tree, const char *path, text_list *names);
void file_tree_close(struct file_tree *tree);

/* Whether the error says that the path is not there, or that a file or a link is above it. */
bool file_is_absent(int error);
/* Closes it if it is open, keeps errno, and returns `result`. */
bool file_close(int descriptor, bool result);
/* These refuse a link, and do not wait on a FIFO. */
int file_open(int directory, const char *name);
int file_open_directory(int directory, const char *name);
/* Makes a new file that has exactly this mode. */
int file_create(int directory, const char *name, unsigned mode);
/* Makes a directory unless there is one, and gives it this mode. */
bool file_make_directory(int directory, const char *name, unsigned mode);
bool file_set_directory_mode(int directory, const char *name, unsigned mode);
bool file_sync(int directory, const char *name);
bool file_digest(int directory, const char *name, size_t size, char digest[SHA256_HEX_SIZE]);
/* Whether every write to a file below `path` moves its ctime. On a file system in memory, one
 * through mmap does not. */
bool file_times_show_writes(const char *path);

struct file_range {
    int file;
    uint64_t offset;
};

/* Copies up to `*size` bytes, and lowers that if the source ends first. With `share`, the two share
 * their blocks where the file system can. */
bool file_copy(struct file_range from, struct file_range to, uint64_t *size, bool share,
               struct progress *progress);

/* Swaps two names in one step. EINVAL if the file system cannot. */
bool file_exchange(int directory, const char *name, int other_directory, const char *other_name);
/* Renames, but fails with EEXIST sooner than replace anything. */
bool file_move(int directory, const char *name, int to_directory, const char *to_name);
/* Whether two names are links to one file. */
bool file_is_same(int directory, const char *name, int other_directory, const char *other_name);
/* False where it cannot be told. On NFS it is true of nearly every file. */
bool file_is_open_for_writing(int directory, const char *name);

static inline bool file_time_is_later(struct timespec time, struct timespec other)
{
    return time.tv_sec != other.tv_sec ? time.tv_sec > other.tv_sec : time.tv_nsec > other.tv_nsec;
}
