#include "compiler/model/openings.h"

#include "compiler/model/calls.h"
#include "stub/system/gaps.h"

text_list openings_always(struct arena *arena, const struct blob *blob)
{
    text_list openings = {0};
    if (blob ? blob->target == BLOB_MACOS : BLOB_NATIVE_TARGET == BLOB_MACOS) {
        LIST_PUSH(arena, &openings, "seeing that a path exists, with its size and times");
        LIST_PUSH(arena, &openings,
                  "whatever Seatbelt does otherwise than expected: this back end has not been run "
                  "on a Mac");
        return openings;
    }
    if (blob && blob_first(blob, BLOB_NETWORK).kind == BLOB_NETWORK_PORTS) {
        LIST_PUSH(arena, &openings, "any address at a granted port");
        if (!calls_always_refuse(blob, "listen"))
            LIST_PUSH(arena, &openings, "listening on a port that the kernel picks");
    }
    if (blob && blob->counts[BLOB_HOLES])
        LIST_PUSH(
            arena, &openings,
            "reaching a protected or hidden file by a hard link or a mount made before the run");
    if (!blob || !calls_always_refuse(blob, "fchmodat") || !calls_always_refuse(blob, "utimensat"))
        LIST_PUSH(arena, &openings,
                  "changing the mode, times and attributes of your files outside the grants");
    LIST_PUSH(arena, &openings,
              "seeing that a path exists, with its size and times, and where a link points");
    LIST_PUSH(arena, &openings, "running a readable program through the dynamic loader");
    LIST_PUSH(arena, &openings,
              "System V IPC with your other processes, and changing their priority");
    return openings;
}

text_list openings_at(struct arena *arena, const struct blob *blob, unsigned abi)
{
    text_list openings = {0};
    if (blob ? blob->target == BLOB_MACOS : BLOB_NATIVE_TARGET == BLOB_MACOS)
        return openings;
    for (const struct gap *gap = NULL; (gap = gaps_next(blob, abi, gap));)
        LIST_PUSH(arena, &openings,
                  text_format(arena, "%s (closed by Linux %s)", gap->what, gap->linux_version));
    return openings;
}
