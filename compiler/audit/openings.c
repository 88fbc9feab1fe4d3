#include "compiler/audit/openings.h"

#include "stub/gaps.h"

text_list openings_always(struct arena *arena, const struct blob *blob)
{
    text_list openings = {0};
    (void)blob;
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
    for (const struct gap *gap = NULL; (gap = gaps_next(blob, abi, gap));)
        LIST_PUSH(arena, &openings,
                  text_format(arena, "%s (closed by Linux %s)", gap->what, gap->linux_version));
    return openings;
}
