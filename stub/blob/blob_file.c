#include "stub/blob/blob_file.h"

#include "stub/blob/format.h"
#include "stub/blob/sha256.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Reads on from `*size` bytes until there are `room`, or the file ends. */
static bool fill(int descriptor, uint8_t *bytes, size_t room, size_t *size,
                 struct blob_error *error)
{
    for (ssize_t got; *size < room && (got = read(descriptor, bytes + *size, room - *size));) {
        if (got > 0) {
            *size += (size_t)got;
        } else if (errno != EINTR) {
            format(error->message, sizeof error->message, "cannot read it: %s", strerror(errno));
            return false;
        }
    }
    return true;
}

bool blob_file_read(struct blob *blob, int descriptor,
                    void *(*allocate)(void *context, size_t size), void *context,
                    struct blob_error *error)
{
    uint8_t header[BLOB_HEADER_SIZE];
    size_t size = 0, declared;
    if (!fill(descriptor, header, sizeof header, &size, error) ||
        !(declared = blob_declared_size(header, size, error)))
        return false;
    /* Asking for one byte too many shows whether the file ends where it says. */
    uint8_t *bytes = memcpy(allocate(context, declared + 1), header, size);
    return fill(descriptor, bytes, declared + 1, &size, error) &&
           blob_open(blob, bytes, size, error);
}

#if defined(__linux__)

int blob_file_seal(const struct blob *blob)
{
    int file = memfd_create("bulle-policy", MFD_ALLOW_SEALING);
    ssize_t wrote = file;
    for (size_t done = 0; wrote >= 0 && done < blob->size; done += (size_t)wrote)
        wrote = pwrite(file, blob->bytes + done, blob->size - done, (off_t)done);
    if (wrote >= 0 && blob->lacks_checksum) {
        uint8_t digest[SHA256_SIZE];
        size_t covered = blob->size - BLOB_TRAILER_SIZE;
        sha256(blob->bytes, covered, digest);
        wrote = pwrite(file, digest, sizeof digest, (off_t)covered);
    }
    return wrote < 0 || fcntl(file, F_ADD_SEALS,
                              F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE) < 0
               ? -1
               : file;
}

#endif
