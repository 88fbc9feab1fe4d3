/* FROM: which profile and line made each record. It labels the others, and decides nothing. */
#include "compiler/model/sections.h"

static void compare(struct comparison *comparison)
{
    (void)comparison;
}

const struct section_type section_provenance = {
    .section = BLOB_PROVENANCE,
    .compare = compare,
};
