/* A blob as the audit sees it: the stub's own reader has validated it, and each record is paired
 * with its provenance. Provenance is a claim, so it only ever labels an answer. */
#pragma once

#include "compiler/emit/provenance.h"
#include "compiler/host/roots.h"

struct item {
    struct blob_record record;
    enum blob_section section;
    origin_list origins;
    const struct item *source; /* the rule that a bind shows, or that a macOS grant came from */
    const char *parameter;     /* the name of the one whose bound a rule is, or NULL */
};

typedef LIST(struct item) item_list;

struct decoded {
    const char *name;
    struct blob blob;
    item_list sections[BLOB_SECTION_COUNT];
    const char *problem; /* why a Seatbelt profile cannot be understood, or NULL */
};

/* Refuses a blob whose filters or Seatbelt profile cannot be audited. */
bool decoded_load(struct host *host, const char *path, struct decoded *decoded);
void decoded_from_blob(struct arena *arena, const char *name, const struct blob *blob,
                       struct decoded *decoded);

bool decoded_is_linked(const struct decoded *decoded);
bool decoded_runs_without_landlock(const struct decoded *decoded);
/* Whether every launch that succeeds has a mount namespace of its own. */
bool decoded_always_has_mounts(const struct decoded *decoded);
/* Whether every launch that succeeds has a /dev/pts without the user's other terminals. */
bool decoded_has_own_terminals(const struct decoded *decoded);
/* Whether every launch that succeeds has these rights on some place that can hold data. */
bool decoded_always_grants(const struct decoded *decoded, unsigned rights);
/* A section's first item, or NULL. */
const struct item *decoded_first(const struct decoded *decoded, enum blob_section section);
/* Whether it has this record, with at least those of its flags that are in `flag_mask`. */
bool decoded_has(const struct decoded *decoded, const struct item *item, unsigned flag_mask);
text_list decoded_command(struct arena *arena, const struct decoded *decoded);

/* Whether it is among the devices or in /proc/self, where nobody can keep a file or a link. */
bool place_is_device(struct place place);
struct place item_place(const struct item *item);
/* The origin that gave one of these rights, or else the first; NULL if there is none. */
const struct origin *item_origin(const struct item *item, unsigned rights);
/* "profile git, profiles/git.toml:7" */
const char *origin_text(struct arena *arena, const struct origin *origin);
