/* What an older kernel leaves open and a newer one closes. `--strict` and every report read this
 * one list. */
#pragma once

#include "stub/blob/blob.h"

struct gap {
    unsigned closed_at; /* the Landlock ABI */
    bool needs_unix_sockets;
    const char *linux_version, *what;
};

/* Returns the next gap after `previous` (NULL at first) that is open at this ABI, or NULL. With
 * no blob, all of them count. */
const struct gap *gaps_next(const struct blob *blob, unsigned abi, const struct gap *previous);
