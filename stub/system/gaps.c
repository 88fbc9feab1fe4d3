#include "stub/system/gaps.h"

#include "stub/system/kernel.h"

static const struct gap gaps[] = {
    {ABI_IOCTL, false, "6.10", "ioctl calls on devices that are granted read-only"},
    {ABI_SCOPES, false, "6.12", "signals to processes outside the sandbox"},
    {ABI_SCOPES, true, "6.12", "connections to abstract Unix sockets outside the sandbox"},
    {ABI_UNIX, true, "7.1", "connections to Unix sockets at paths with no grant"},
};

const struct gap *gaps_next(const struct blob *blob, unsigned abi, const struct gap *previous)
{
    bool unix_sockets = !blob || blob_first(blob, BLOB_NETWORK).flags & BLOB_UNIX_SOCKETS;
    for (const struct gap *gap = previous ? previous + 1 : gaps;
         gap < gaps + sizeof gaps / sizeof *gaps; gap++)
        if (abi < gap->closed_at && (unix_sockets || !gap->needs_unix_sockets))
            return gap;
    return NULL;
}
