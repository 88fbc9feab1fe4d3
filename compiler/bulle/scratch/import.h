/* Copies versions from the archive into our own git repository in .tools, byte for byte. */
#pragma once

#include "compiler/bulle/scratch/archive.h"

/* A commit with no parent, which holds one side of each change. */
struct import_commit {
    const char *ref;
    const change_list *changes;
    bool is_after;
};

bool import_commits(struct scratch *scratch, const struct import_commit *commits, size_t count);
