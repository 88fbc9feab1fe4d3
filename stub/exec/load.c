/* Reads the blob into private memory, so that the bytes validated are the bytes enforced. */
#include "stub/blob/blob_file.h"
#include "stub/blob/sha256.h"
#include "stub/exec/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static void *allocate(void *context, size_t size)
{
    (void)context;
    return reserve(size);
}

static void check_digest(const struct launch *launch, const char *name)
{
    char actual[SHA256_HEX_SIZE];
    sha256_hex(launch->blob.bytes, launch->blob.size, actual);
    for (size_t i = 0; actual[i]; i++)
        if (actual[i] != (launch->digest[i] | ('a' - 'A')))
            die(STATUS_POLICY, "%s is not the pinned blob: its SHA-256 digest is %s", name, actual);
}

static void read_blob(struct launch *launch, const char *name)
{
    /* musl's open would make a second system call to set O_CLOEXEC again. */
    int descriptor =
        launch->file ? openat(AT_FDCWD, name, O_RDONLY | O_CLOEXEC | O_NOCTTY) : launch->descriptor;
    if (descriptor < 0)
        die(STATUS_POLICY, "cannot open %s: %s", name, strerror(errno));
    struct blob_error error;
    if (!blob_file_read(&launch->blob, descriptor, allocate, NULL, &error))
        die(STATUS_POLICY, "%s: %s", name, error.message);
    close(descriptor);
}

void launch_load(struct launch *launch)
{
    const char *name = launch->file ? launch->file : "the policy";
    if (!launch->blob.bytes)
        read_blob(launch, name);
    if (launch->digest)
        check_digest(launch, name);
    if (launch->blob.target != BLOB_NATIVE_TARGET)
        die(STATUS_POLICY, "%s was compiled for %s, and this machine is %s; recompile it", name,
            blob_target_name(launch->blob.target), blob_target_name(BLOB_NATIVE_TARGET));

    if (launch->blob.needs & BLOB_NEEDS_LINKING)
        die(STATUS_POLICY, "%s is portable, and not linked yet; run: bullec link %s -o OUT", name,
            name);

    /* Ours are all close-on-exec, so a kept number can never name one of them. */
    for (size_t i = 0; i < launch->kept_count; i++)
        if (fcntl(launch->kept[i], F_GETFD) != 0 ||
            (launch->kept[i] && launch->kept[i] == launch->status_descriptor))
            die(STATUS_USAGE, "--keep-fd %u: that descriptor is %s", (unsigned)launch->kept[i],
                launch->kept[i] && launch->kept[i] == launch->status_descriptor ? "for the status"
                                                                                : "not open");
}

void launch_release_descriptors(const struct launch *launch)
{
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    for (size_t i = 0; i < launch->kept_count; i++)
        if (launch->kept[i] > STDERR_FILENO)
            close(launch->kept[i]);
}
