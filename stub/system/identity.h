/* Which file a name leads to. Unlike a name, no symlink or bind mount can disguise it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

struct identity {
    uint64_t device, inode;
};

static inline struct identity identity_of(const struct stat *status)
{
    return (struct identity){(uint64_t)status->st_dev, status->st_ino};
}

static inline bool identity_equal(struct identity a, struct identity b)
{
    return a.device == b.device && a.inode == b.inode;
}

struct identities {
    struct identity *files;
    size_t count;
};

static inline bool identities_include(const struct identities *set, struct identity file)
{
    for (size_t i = 0; i < set->count; i++)
        if (identity_equal(set->files[i], file))
            return true;
    return false;
}
