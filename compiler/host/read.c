/* Bounded reads of the host's files. */
#include "compiler/host/host.h"

#include "stub/blob/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int host_open(struct host *host, const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return -1;
    errno = S_ISDIR(status.st_mode) ? EISDIR : ENODEV;
    int file =
        S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
    if (file >= 0)
        LIST_PUSH(host->arena, &host->inputs, path);
    return file;
}

int host_open_stream(struct host *host, const char *path)
{
    LIST_PUSH(host->arena, &host->inputs, path);
    return open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
}

int host_read_descriptor(struct host *host, int descriptor, size_t limit, struct source *source)
{
    struct stat status;
    size_t room =
        fstat(descriptor, &status) == 0 && status.st_size > 0 ? (size_t)status.st_size + 1 : 4096;
    if (room > limit + 1)
        return EFBIG;
    char *bytes = arena_allocate(host->arena, room + 1, 1);
    size_t size = 0;
    for (ssize_t got; (got = read(descriptor, bytes + size, room - size));) {
        if (got < 0 && errno != EINTR)
            return errno;
        size += got > 0 ? (size_t)got : 0;
        if (size > limit)
            return EFBIG;
        if (size == room) {
            room = room > limit / 8 ? limit + 1 : room * 8;
            bytes = memcpy(arena_allocate(host->arena, room + 1, 1), bytes, size);
        }
    }
    source->text = bytes;
    source->size = size;
    return 0;
}

static int read_and_close(struct host *host, int file, const char *path, size_t limit,
                          struct source *source)
{
    *source = (struct source){.name = path, .text = ""};
    if (file < 0)
        return errno;
    int error = host_read_descriptor(host, file, limit, source);
    close(file);
    return error;
}

int host_read(struct host *host, const char *path, size_t limit, struct source *source)
{
    return read_and_close(host, host_open(host, path), path, limit, source);
}

int host_read_stream(struct host *host, const char *path, size_t limit, struct source *source)
{
    const struct source *known = table_find(&host->streams, path, strlen(path));
    if (known) {
        *source = *known;
        return known->size > limit ? EFBIG : 0;
    }
    int error = read_and_close(host, host_open_stream(host, path), path, limit, source);
    if (!error)
        *(struct source *)table_value(host->arena, &host->streams, path, sizeof *source) = *source;
    return error;
}

const char *host_read_start(struct host *host, const char *path, size_t size)
{
    int file = host_open(host, path);
    if (file < 0)
        return "";
    char *bytes = arena_allocate(host->arena, size + 1, 1);
    ssize_t got = read(file, bytes, size);
    close(file);
    return got > 0 ? bytes : "";
}

const char *host_read_git_pointer(struct host *host, const char *path)
{
    static const char label[] = "gitdir: ";
    const char *text = host_read_start(host, path, BLOB_PATH_SIZE);
    return text_starts_with(text, label) ? text_until(host->arena, text + strlen(label), "\r\n")
                                         : NULL;
}

bool host_sandbox_hides(const char *path, int error)
{
    return error == EACCES && access(path, R_OK) == 0;
}

bool host_report_unreadable(struct host *host, int status, const char *path, int error,
                            size_t limit)
{
    const char *cause =
        error == EFBIG
            ? text_format(host->arena, "it is larger than the limit of %zu MiB", limit >> 20)
        : error == ENODEV ? "it is not a regular file"
                          : strerror(error);
    return report_failure(host->report, status, NOWHERE, "cannot read %s: %s", path, cause);
}

struct source host_map(struct host *host, const char *path)
{
    struct stat status;
    int file = host_open(host, path);
    size_t size = file >= 0 && fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    if (file >= 0)
        close(file);
    return bytes == MAP_FAILED ? (struct source){path, "", 0, false}
                               : (struct source){path, bytes, size, false};
}
