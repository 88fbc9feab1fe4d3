#include "compiler/host/write.h"

#include "stub/system/identity.h"
#include "stub/system/removal/remove.h"
#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool write_all(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t wrote = write(descriptor, (const char *)bytes + done, size - done);
        if (wrote < 0 && errno == EAGAIN)
            poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1);
        else if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

static bool fail(struct host *host, const char *path)
{
    return report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot write %s: %s", path,
                          strerror(errno));
}

/* A file that is replaced keeps its mode, so that a private one does not become public. */
static mode_t mode_for(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        return status.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

const char *write_beside(struct host *host, const char *path, const void *bytes, size_t size)
{
    char *name = text_concat(
        host->arena, path_join(host->arena, path_parent(host->arena, path), ".bulle-"), "XXXXXX");
    int file = mkstemp(name);
    bool whole = file >= 0 && fchmod(file, mode_for(path)) == 0 && write_all(file, bytes, size) &&
                 fsync(file) == 0;
    if (!whole)
        fail(host, path);
    if (file >= 0 && close(file) < 0 && whole)
        whole = fail(host, path);
    if (file >= 0 && !whole)
        unlink(name);
    return whole ? name : NULL;
}

static bool write_in_place(struct host *host, const char *path, const void *bytes, size_t size)
{
    int file = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NOFOLLOW);
    bool whole = (file >= 0 && write_all(file, bytes, size)) || fail(host, path);
    if (file >= 0)
        close(file);
    return whole;
}

/* Opening such a name again would truncate the file behind it. */
static int stream_named(const char *path)
{
    const char *name = path_name(path);
    if (text_is_among(path, TEXTS("-", "/dev/stdout", "/dev/stderr")))
        return text_equal(name, "stderr") ? STDERR_FILENO : STDOUT_FILENO;
    bool numbered = *name && strlen(name) < 9 && !name[strspn(name, "0123456789")];
    return numbered &&
                   (text_starts_with(path, "/dev/fd/") || text_starts_with(path, "/proc/self/fd/"))
               ? (int)strtol(name, NULL, 10)
               : -1;
}

bool write_is_stream(const char *path)
{
    return stream_named(path) >= 0;
}

bool write_spares_inputs(struct host *host, const char *path)
{
    struct stat output, input;
    if (!path || write_is_stream(path) || lstat(path, &output) < 0 || !S_ISREG(output.st_mode))
        return true;
    LIST_EACH (name, &host->inputs)
        if (stat(*name, &input) == 0 && identity_equal(identity_of(&input), identity_of(&output)))
            return report_error(
                host->report, NOWHERE,
                "%s is an input of this policy, and would be lost; write to another file", path);
    return true;
}

bool write_file(struct host *host, const char *path, const void *bytes, size_t size)
{
    int stream = stream_named(path);
    if (stream >= 0)
        return write_all(stream, bytes, size) ||
               fail(host, stream == STDOUT_FILENO ? "to standard output" : path);
    /* A symlink is replaced, never followed: a sandboxed command may have planted it. */
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return write_in_place(host, path, bytes, size);
    const char *written = write_beside(host, path, bytes, size);
    if (!written || rename(written, path) == 0)
        return written != NULL;
    fail(host, path);
    unlink(written);
    return false;
}

bool write_output(struct host *host, const struct buffer *text)
{
    report_flush(host->report);
    return write_file(host, "-", buffer_text(text), text->size);
}

bool write_directories(struct host *host, const char *path)
{
    if (!*path || mkdir(path, 0700) == 0 || errno == EEXIST)
        return true;
    if (errno != ENOENT)
        return fail(host, path);
    return write_directories(host, path_parent(host->arena, path)) &&
           (mkdir(path, 0700) == 0 || errno == EEXIST || fail(host, path));
}

const char *write_temporary_directory(struct host *host)
{
    const char *base = host_variable(host, "TMPDIR");
    char *path = text_concat(host->arena, base && *base == '/' ? base : "/tmp", "/bulle-XXXXXX");
    return mkdtemp(path) || fail(host, path) ? path : NULL;
}

bool write_remove_tree(struct host *host, const char *path)
{
    return remove_tree(AT_FDCWD, path, NULL, NULL) ||
           report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot remove %s: %s", path,
                          strerror(errno));
}
