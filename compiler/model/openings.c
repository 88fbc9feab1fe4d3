#include "compiler/model/openings.h"

#include "compiler/model/calls.h"
#include "stub/blob/hosts.h"
#include "stub/system/gaps.h"

static const char without_view[] = " (only without the private view)";

/* With the full network this goes without saying, and a private one shows only itself. */
static bool lists_addresses(const struct blob *blob)
{
    unsigned network = blob_first(blob, BLOB_NETWORK).kind;
    return (network == BLOB_NETWORK_NONE || network == BLOB_NETWORK_PORTS) &&
           calls_allow_route_sockets(blob);
}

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
    if (!blob || lists_addresses(blob))
        LIST_PUSH(arena, &openings, "listing the machine's network addresses and routes");
    if (blob && blob->counts[BLOB_HOSTS] && !(blob->needs & BLOB_NEEDS_USER_NAMESPACE))
        LIST_PUSH(
            arena, &openings,
            text_format(arena,
                        "listing the machine's network addresses and routes%s (only without "
                        "user namespaces)",
                        hosts_may_listen_without_namespace(blob)
                            ? ", and listening on a port of its loopback that the kernel picks"
                            : ""));
    if (blob && blob->counts[BLOB_SECRETS])
        LIST_PUSH(arena, &openings, "using a secret at its host, for whatever it allows there");
    if (blob && blob->counts[BLOB_HOLES])
        LIST_PUSH(arena, &openings,
                  "reaching a protected or hidden file by a hard link or a mount made before the "
                  "run, or in the moment after it is replaced from outside");
    if (blob && (blob->counts[BLOB_HOLES] || blob->counts[BLOB_VIEW]))
        LIST_PUSH(arena, &openings,
                  "writing to a named pipe that is protected, or in a read-only bind below a "
                  "writable one");
    bool has_view = blob && blob->counts[BLOB_PRIVATE], shares_mount = false;
    /* A blob that cannot run without user namespaces always gets its view. */
    bool is_certain = has_view && blob->needs & BLOB_NEEDS_USER_NAMESPACE;
    if (has_view)
        BLOB_EACH (record, blob, BLOB_PRIVATE)
            shares_mount |= record.kind == BLOB_PRIVATE_SHARES_MOUNT;
    const char *unless_hidden = has_view && !shares_mount ? without_view : "";
    bool can_change_modes =
        !blob || !calls_always_refuse(blob, "fchmodat") || !calls_always_refuse(blob, "utimensat");
    bool has_mounts = blob && blob->needs & (BLOB_NEEDS_MOUNT_NAMESPACE | BLOB_NEEDS_PID_NAMESPACE);
    if (can_change_modes && has_mounts && !has_view && !blob->counts[BLOB_VIEW])
        LIST_PUSH(arena, &openings,
                  text_format(arena,
                              "changing the mode, times and attributes of the directories above a "
                              "write grant, and of what is in one of those beyond its first %d "
                              "entries or is no plain file or directory",
                              BLOB_MOST_COVERED_ENTRIES));
    else if (can_change_modes && (shares_mount || !(is_certain || has_mounts)))
        LIST_PUSH(
            arena, &openings,
            text_concat(arena,
                        "changing the mode, times and attributes of your files outside the grants",
                        unless_hidden));
    if (!is_certain || shares_mount)
        LIST_PUSH(arena, &openings,
                  text_concat(
                      arena,
                      "seeing that a path exists, with its size and times, and where a link points",
                      unless_hidden));
    LIST_PUSH(arena, &openings, "running a readable program through the dynamic loader");
    if (!has_view) {
        LIST_PUSH(arena, &openings,
                  has_mounts
                      ? "changing the priority of your other processes"
                      : "System V IPC with your other processes, and changing their priority");
        return openings;
    }
    if (!is_certain)
        LIST_PUSH(arena, &openings,
                  text_concat(arena, "System V IPC with your other processes", without_view));
    LIST_PUSH(arena, &openings,
              blob_first(blob, BLOB_PRIVATE).flags & BLOB_PRIVATE_NAMES_THREADS
                  ? "changing the priority and out-of-memory score of your other processes"
                  : "changing the priority of your other processes");
    LIST_PUSH(arena, &openings,
              "writing to a named pipe in a read-only grant below home or a fresh directory");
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
