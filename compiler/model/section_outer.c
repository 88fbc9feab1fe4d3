/* OUTR: the launch may do without Landlock or Seatbelt, since another sandbox is around it. */
#include "compiler/model/sections.h"

static void compare(struct comparison *comparison)
{
    if (comparison->candidate->sections[BLOB_OUTER].count &&
        !comparison->base->sections[BLOB_OUTER].count)
        comparison_gain(comparison, "kernel", "runs without Landlock", NULL);
}

const struct section_type section_outer = {
    .section = BLOB_OUTER,
    .compare = compare,
};
