/* OUTR: the launch may do without Landlock or Seatbelt, since another sandbox is around it. */
#include "compiler/model/sections.h"

/* Rules for ports or sockets get the launch refused there all the same. */
static bool runs_without_landlock(const struct decoded *decoded)
{
    return decoded->sections[BLOB_OUTER].count &&
           !(decoded->blob.needs & (BLOB_NEEDS_PORT_RULES | BLOB_NEEDS_SOCKET_RULES));
}

static void compare(struct comparison *comparison)
{
    if (runs_without_landlock(comparison->candidate) && !runs_without_landlock(comparison->base))
        comparison_gain(comparison, "kernel", "runs without Landlock", NULL);
}

const struct section_type section_outer = {
    .section = BLOB_OUTER,
    .compare = compare,
};
