/* Reads the blob into private memory, so that the bytes validated are the bytes enforced. */
#include "stub/launch.h"
#include "stub/sha256.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static size_t read_fully(int descriptor, const char *name, uint8_t *bytes, size_t size)
{
    size_t done = 0;
    for (ssize_t got = 1; got && done<size; done += got> 0 ? (size_t)got : 0)
        if ((got = read(descriptor, bytes + done, size - done)) < 0 && errno != EINTR)
            die(STATUS_POLICY, "cannot read %s: %s", name, strerror(errno));
    return done;
}

static void read_blob(struct blob *blob, int descriptor, const char *name)
{
    struct blob_error error;
    uint8_t header[BLOB_HEADER_SIZE];
    size_t size =
        blob_declared_size(header, read_fully(descriptor, name, header, sizeof header), &error);
    if (!size)
        die(STATUS_POLICY, "%s: %s", name, error.message);
    /* Asking for one byte too many shows whether the file ends where it says. */
    uint8_t *bytes = memcpy(reserve(size + 1), header, sizeof header);
    size = sizeof header +
           read_fully(descriptor, name, bytes + sizeof header, size + 1 - sizeof header);
    if (!blob_open(blob, bytes, size, &error))
        die(STATUS_POLICY, "%s: %s", name, error.message);
}

static void check_digest(const struct launch *launch, const char *name)
{
    char actual[SHA256_HEX_SIZE];
    sha256_hex(launch->blob.bytes, launch->blob.size, actual);
    for (size_t i = 0; actual[i]; i++)
        if (actual[i] != (launch->digest[i] | ('a' - 'A')))
            die(STATUS_POLICY, "%s is not the pinned blob: its SHA-256 digest is %s", name, actual);
}

void launch_load(struct launch *launch)
{
    const char *name = launch->file ? launch->file : "the policy";
    int descriptor =
        launch->file ? open(name, O_RDONLY | O_CLOEXEC | O_NOCTTY) : launch->descriptor;
    if (descriptor < 0)
        die(STATUS_POLICY, "cannot open %s: %s", name, strerror(errno));
    read_blob(&launch->blob, descriptor, name);
    close(descriptor);
    if (launch->digest)
        check_digest(launch, name);
    if (launch->blob.target != BLOB_NATIVE_TARGET)
        die(STATUS_POLICY, "%s was compiled for %s, and this machine is %s; recompile it", name,
            blob_target_name(launch->blob.target), blob_target_name(BLOB_NATIVE_TARGET));

    if (launch->blob.counts[BLOB_DEFERRED])
        die(STATUS_POLICY, "%s is portable, and not linked yet; run: bullec link %s -o OUT", name,
            name);

    /* Checked while we hold no descriptor, so that a kept number can never name one of ours. */
    for (size_t i = 0; i < launch->kept_count; i++)
        if (fcntl(launch->kept[i], F_GETFD) < 0)
            die(STATUS_USAGE, "--keep-fd %u: that descriptor is not open",
                (unsigned)launch->kept[i]);
}

void launch_release_descriptors(const struct launch *launch)
{
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    for (size_t i = 0; i < launch->kept_count; i++)
        if (launch->kept[i] > STDERR_FILENO)
            close(launch->kept[i]);
}
