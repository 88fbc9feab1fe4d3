/* What one blob allows that another does not. The comparison holds on every machine, for every user
 * and checkout, so roots stay symbolic. Whatever cannot be shown to be within counts as gained. */
#pragma once

#include "compiler/audit/decoded.h"

struct gain {
    const char *topic, *text;
    const struct origin *origin; /* may be NULL */
};

typedef LIST(struct gain) gain_list;

gain_list compare_gains(struct arena *arena, const struct decoded *base,
                        const struct decoded *candidate, bool backwards);
