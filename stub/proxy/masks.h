/* Overwrites with asterisks what a server must not repeat to the command. */
#pragma once

#include "stub/proxy/span.h"

struct mask {
    struct span text;
    struct mask *next;
};

/* Adds a value, as it is and as base64 spells it, unless it is so short that other data could hold
 * it by chance. False if memory ran out. */
bool masks_add(struct mask **masks, const char *value);
/* Adds only this text, however short. */
bool masks_add_exactly(struct mask **masks, struct span text);
void masks_apply(const struct mask *masks, char *bytes, size_t size);
/* How many of the last bytes must wait, since a masked text could begin there. The answer depends
 * on no mask's content. Otherwise the command could test guesses by what is held back. */
size_t masks_undecided_size(const struct mask *masks, struct span text);
