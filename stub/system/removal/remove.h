/* Removes what a command left behind, which may be closed, very deep, or changing meanwhile. */
#pragma once

#include <stdbool.h>

/* No link is followed. True if it is gone, and otherwise errno says why not. `tick` may be NULL, or
 * is called for each name. */
bool remove_tree(int parent, const char *name, void (*tick)(void *context), void *context);
