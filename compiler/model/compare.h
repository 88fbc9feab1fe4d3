/* What one blob allows that another does not. The comparison holds on every machine, for every user
 * and checkout, so roots stay symbolic. Whatever cannot be shown to be within counts as gained. */
#pragma once

#include "compiler/model/decoded.h"

struct gain {
    const char *topic, *text;
    const struct origin *origin; /* may be NULL */
    const struct origin *lifted; /* that of the base's restriction that is gone; may be NULL */
};

typedef LIST(struct gain) gain_list;

gain_list compare_gains(struct arena *arena, const struct decoded *base,
                        const struct decoded *candidate, bool backwards);

struct comparison {
    struct arena *arena;
    const struct decoded *base, *candidate;
    gain_list gains;
    bool backwards;    /* the base is the newer blob, so each gain is read as a loss */
    bool cannot_go_on; /* no later section can be compared */
    /* The base is a ceiling. The question is then whether the candidate asks for anything that the
     * base does not admit, and not whether it could behave differently. */
    bool base_is_ceiling;
    const struct roots *roots; /* if the answer is for one launch, those that it binds; or NULL */
};

gain_list compare_sections(struct comparison comparison);

/* For the sections' descriptors. */

void comparison_gain(struct comparison *comparison, const char *topic, const char *text,
                     const struct origin *origin);
void comparison_gain_item(struct comparison *comparison, const char *topic, const struct item *item,
                          unsigned rights, const char *remark);

/* The gain is that the candidate lacks this restriction of the base's. `item` may be NULL. */
void comparison_gain_lifted(struct comparison *comparison, const char *topic,
                            const struct item *item, const char *restriction);

/* " (was TEXT)", or " (now TEXT)" for a comparison that runs backwards. */
const char *comparison_in_base(const struct comparison *comparison, const char *text);
bool comparison_has_same_bytes(const struct comparison *comparison, enum blob_section section);
