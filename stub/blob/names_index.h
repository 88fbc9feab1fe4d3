/* The answers of names_decide, for a caller with many names to ask about. A question costs one
 * look-up and a try of each glob, however many variables the blob names. */
#pragma once

#include "stub/blob/blob.h"

struct names_entry {
    const char *text;  /* a name, an assignment or a glob; NULL in an empty slot */
    uint32_t position; /* of its record in the section */
    uint16_t flags;
    uint8_t kind;
    bool is_given; /* for the caller: the command has a variable of this name already */
};

struct names_index {
    struct names_entry *slots; /* a hash table of the first record for each plain name */
    struct names_entry *globs; /* in order, up to an empty entry */
    size_t slot_count;
};

/* The index is built in this many bytes of the caller's, which must be zeroes. */
size_t names_index_size(const struct blob *blob);
struct names_index names_index_build(const struct blob *blob, void *memory);

/* The slot for exactly this name, which is an empty one if no record has the name. */
struct names_entry *names_index_slot(const struct names_index *index, const char *name);
/* NULL if no record decides. */
const struct names_entry *names_index_decide(const struct names_index *index, const char *name);
