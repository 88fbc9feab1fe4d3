/* Finds profiles by name. Only the ones that a run names are read, so a broken or foreign file in
 * profiles/ harms no other. */
#pragma once

#include "compiler/source/built_in.h"
#include "compiler/source/config.h"

/* Gives the layers that make up a profile, in the order that they merge: the built-in one, the
 * machine's, the one in config.toml, the one in profiles/. None, and true, means that there is no
 * such profile. */
bool catalog_load(struct host *host, const struct config *config, const char *name,
                  layer_list *layers);
bool catalog_has(struct host *host, const struct config *config, const char *name);
bool catalog_has_own(struct host *host, const struct config *config, const char *name);
/* Whether the built-in profile came after the first release. A user's profile of its name then
 * stands alone, as it did before, instead of adding to it. */
bool catalog_yields_to_user(const char *name);
const char *catalog_built_in(const char *name);
/* Where a user's profile of this name is or would be; NULL if there is no such directory. */
const char *catalog_file(struct host *host, const struct config *config, const char *name);
/* Sorted. */
text_list catalog_names(struct host *host, const struct config *config);
/* The name of the profile in the file `file`, or NULL if that is no profile's file. */
const char *catalog_name_of(struct arena *arena, const char *file);
bool catalog_parse(struct report *report, const struct source *source, struct layer *layer);
