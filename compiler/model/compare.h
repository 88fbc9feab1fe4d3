/* What one blob allows that another does not. The comparison holds on every machine, for every user
 * and checkout, so roots stay symbolic. Whatever cannot be shown to be within counts as gained. */
#pragma once

#include "compiler/model/decoded.h"

struct gain {
    const char *topic, *text;
    const struct origin *origin; /* may be NULL */
};

typedef LIST(struct gain) gain_list;

gain_list compare_gains(struct arena *arena, const struct decoded *base,
                        const struct decoded *candidate, bool backwards);

/* For the sections' descriptors. */

struct comparison {
    struct arena *arena;
    const struct decoded *base, *candidate;
    gain_list gains;
    bool backwards;    /* the base is the newer blob, so each gain is read as a loss */
    bool cannot_go_on; /* no later section can be compared */
};

void comparison_gain(struct comparison *comparison, const char *topic, const char *text,
                     const struct origin *origin);
void comparison_gain_item(struct comparison *comparison, const char *topic, const struct item *item,
                          unsigned rights, const char *remark);

/* The gain is that the candidate lacks this restriction of the base's. */
void comparison_gain_lifted(struct comparison *comparison, const char *topic,
                            const char *restriction);

/* " (was TEXT)", or " (now TEXT)" for a comparison that runs backwards. */
const char *comparison_in_base(const struct comparison *comparison, const char *text);
bool comparison_has_same_bytes(const struct comparison *comparison, enum blob_section section);
