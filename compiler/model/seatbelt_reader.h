/* Reads a macOS blob's rights out of its SBPL, into the sections that the rest of the audit knows.
 */
#pragma once

#include "compiler/model/decoded.h"

/* Replaces the rules, holes and network of `decoded`. Its Seatbelt section is left with one item
 * for each other statement. Returns NULL, or why the profile cannot be understood. */
const char *seatbelt_read_back(struct arena *arena, struct decoded *decoded);
const char *seatbelt_text(struct arena *arena, const struct blob *blob);
