/* The Seatbelt back end, and the wording that the audit reads back. None of it has been run on a
 * Mac.
 *
 * The profile is stored in parts: what every command needs, the grants, one part for each hole, and
 * the other denials. Later rules win, so the denials come last. Linking replaces the grants. */
#pragma once

#include "compiler/emit/emit.h"

enum { SEATBELT_LARGEST = 64000 };

#define SEATBELT_LIBRARIES "file-read* file-map-executable"
#define SEATBELT_PROTECT "file-write*"
#define SEATBELT_HIDE "file-read* file-write* file-map-executable process-exec* network-outbound"
#define SEATBELT_PIN "file-write-unlink"

/* The statements on files and the network that are not grants of paths. Stored blobs hold these
 * texts, so the audit must go on knowing each, and must not require any. */
enum seatbelt_fixed {
    SEATBELT_METADATA,
    SEATBELT_ROOT,
    SEATBELT_DESCRIPTORS,
    SEATBELT_TERMINAL,
    SEATBELT_DEVICE_NAMES,
    SEATBELT_NEW_TERMINALS,
    SEATBELT_OUTBOUND,
    SEATBELT_INBOUND,
    SEATBELT_NO_TERMINAL_INJECTION,
    SEATBELT_NO_WRITING_FCNTLS,
    SEATBELT_FIXED_COUNT
};

extern const char *const seatbelt_fixed[SEATBELT_FIXED_COUNT];

/* The operations that a grant allows. With `sockets`, a write grant covers Unix sockets too. */
const char *seatbelt_operations(struct arena *arena, unsigned rights, bool sockets);
/* /tmp/x as /private/tmp/x and the reverse; NULL for a path with one spelling. */
const char *seatbelt_other_spelling(struct arena *arena, const char *path);

/* Reports each feature of the policy that macOS cannot enforce. */
bool seatbelt_check(struct report *report, const struct policy *policy);
/* After the rules. With a `portable` blob, every part but the grants is copied from that. */
bool seatbelt_emit(struct emitter *emitter, const struct blob *portable);
