/* The compiler's one view of the machine that it runs on: files, directories and the environment.
 * It remembers what was read, for make's dependency files. */
#pragma once

#include "compiler/host/path.h"
#include "grammar/base/report.h"
#include "stub/system/containers/table.h"

struct host {
    struct arena *arena;
    struct report *report;
    char *const *environment;
    const char *directory; /* the working directory, once asked for */
    const char *self;      /* the running program, likewise */
    bool knows_namespaces; /* namespaces_problem has been asked, and this was its answer: */
    const char *namespaces_problem;
    struct table examined, streams;
    text_list inputs;
    bool has_launched; /* so --status-fd is the launch's to write */
    bool caller_ignores_sigchld;
};

enum host_kind { HOST_MISSING, HOST_HIDDEN, HOST_FILE, HOST_DIRECTORY, HOST_LINK, HOST_SPECIAL };

struct host_file {
    enum host_kind kind;
    int error; /* why it is missing or hidden */
    bool executable;
    const char *target;   /* of a link */
    uint64_t identity[2]; /* device and inode */
};

struct host_walk {
    /* With every link resolved. From a missing part onwards it is as it was written. */
    const char *real;
    enum host_kind kind;
    bool executable;
    text_list links;   /* the real location of each link that was followed */
    text_list left;    /* each directory that ".." led out of */
    bool is_not_found; /* the kernel said ENOENT, and not for instance ELOOP */
    /* If `real` is not below the part where the walk had to stop, as with "missing/../there", this
     * is that part. Something may well be at `real`, but the path does not lead to it. */
    const char *dead_end;
    const char *obstacle;          /* a file that stood where a directory was needed, or NULL */
    const char *process_directory; /* what /proc/self/cwd was taken for, or NULL */
};

enum { HOST_LARGEST_TEXT = 16 << 20 };

struct host host_start(struct report *report, char *const *environment);

/* NULL if unset or empty. */
const char *host_variable(const struct host *host, const char *name);
/* In UTC, spelled so that a later time sorts later. */
const char *host_time_from_now(struct arena *arena, uint64_t seconds);
const char *host_absolute(struct host *host, const char *path);
/* Replaces a leading "~". Returns `path` itself if there is none, or no home. */
const char *host_expand_home(struct host *host, const char *path);
/* A program of ours that sits beside the running one, or NULL. */
const char *host_sibling(struct host *host, const char *name);

/* Looks at the last part without following it. The answer is remembered. */
const struct host_file *host_examine(struct host *host, const char *path);
/* For a caller that has changed files since. */
void host_forget_files(struct host *host);
/* Follows `path` as the kernel would, from the real directory `start` if it is relative. It stops
 * following at /proc/self, which means another process by the time that a policy is enforced. */
struct host_walk host_walk(struct host *host, const char *start, const char *path);
/* The same, for a process that works in `directory`, whose /proc/self/root and /proc/self/cwd are
 * followed too. With NULL they are not. */
struct host_walk host_walk_as_process(struct host *host, const char *start, const char *path,
                                      const char *directory);
/* Where one of those two links leads, or NULL for any other path. */
const char *host_process_link(const char *path, const char *directory);
/* host_walk, from the working directory. */
struct host_walk host_follow(struct host *host, const char *path);
bool host_exists(enum host_kind kind);
/* The names in a directory, sorted. It leaves errno at 0 only if they are all there. */
text_list host_list(struct host *host, const char *directory);
/* Only those that `wanted` accepts. */
text_list host_list_some(struct host *host, const char *directory,
                         bool (*wanted)(const char *name, void *context), void *context);
/* Whether this user could change the file, or swap any directory or link on the way to it. */
bool host_user_can_replace(struct host *host, const char *path);

/* Opens a regular file for reading, and nothing else: a FIFO or a device could block or act. */
int host_open(struct host *host, const char *path);
/* Opens whatever the user named, a pipe too. */
int host_open_stream(struct host *host, const char *path);
/* These return 0 or an errno value, EFBIG past `limit`. The second also reads a pipe, and
 * remembers the text, since a pipe gives it only once. */
int host_read(struct host *host, const char *path, size_t limit, struct source *source);
int host_read_stream(struct host *host, const char *path, size_t limit, struct source *source);
int host_read_descriptor(struct host *host, int descriptor, size_t limit, struct source *source);
/* The first bytes of a regular file, with a NUL after them; "" if it cannot be read. */
const char *host_read_start(struct host *host, const char *path, size_t size);
/* Where a .git file says that the repository is, or NULL. */
const char *host_read_git_pointer(struct host *host, const char *path);
/* Whether `error` from reading `path` was an outer sandbox's doing rather than the file's mode. */
bool host_sandbox_hides(const char *path, int error);
/* Reports an error from one of the above. */
bool host_report_unreadable(struct host *host, int status, const char *path, int error,
                            size_t limit);
/* Maps a regular file for the life of the process; no bytes if it cannot be read. */
struct source host_map(struct host *host, const char *path);
