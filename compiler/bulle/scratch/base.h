/* The base: the list of the clone's files at the start, or at the last pull. Every directory above
 * a path in it is in it too. In the archive each entry is a version, a stamp and a path, as text
 * with a NUL after it. */
#pragma once

#include "compiler/bulle/scratch/archive.h"

/* While the clone's file has this stamp, it has not been written, provided that
 * file_times_show_writes. All zeroes if there is none. */
struct stamp {
    uint64_t inode, change_time;
};

struct base_entry {
    const char *path;
    struct version version;
    struct stamp stamp;
    bool is_found; /* by the search for changes */
};

struct base {
    LIST(struct base_entry *) entries;
    struct table by_path;
};

struct stamp stamp_of(const struct stat *status);
struct base_entry *base_find(const struct base *base, const char *path);
/* Adds or replaces an entry. An absent version takes it out. */
void base_set(struct arena *arena, struct base *base, const char *path, struct version version,
              struct stamp stamp);
bool base_load(struct scratch *scratch, struct base *base);
/* Adds it to the archive, and says where in `place`. */
bool base_store(struct scratch *scratch, const struct base *base, struct scratch_base *place);
