/* Moves a blob between memory and a descriptor. */
#pragma once

#include "stub/blob/blob.h"

/* Reads a blob into memory from `allocate`, and validates it. The header comes first, so that an
 * endless or a foreign file is refused after 16 bytes. */
bool blob_file_read(struct blob *blob, int descriptor,
                    void *(*allocate)(void *context, size_t size), void *context,
                    struct blob_error *error);
/* On Linux: returns a descriptor, kept across exec, from which exactly these bytes can be read. Or
 * -1, with errno set. */
int blob_file_seal(const struct blob *blob);
