/* OUTR: the launch may do without Landlock or Seatbelt, since another sandbox is around it. */
#include "compiler/model/sections.h"

static void compare(struct comparison *comparison)
{
    if (decoded_runs_without_landlock(comparison->candidate) &&
        !decoded_runs_without_landlock(comparison->base))
        comparison_gain(comparison, "kernel", "runs without Landlock", NULL);
}

const struct section_type section_outer = {
    .section = BLOB_OUTER,
    .compare = compare,
};
