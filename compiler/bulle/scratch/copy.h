/* Copies the origin's files into a new clone, byte for byte, with their modes and times. */
#pragma once

#include "compiler/bulle/scratch/base.h"
#include "compiler/cli/command_line.h"

struct copier {
    struct scratch *scratch;
    struct file_tree origin, clone;
    struct base base;
};

bool copy_begin(struct scratch *scratch, struct copier *copier);
void copy_end(struct copier *copier);

/* These add what they copy to the base, and pass over what is missing or hidden. */
/* A file or a link. */
bool copy_file(struct copier *copier, const char *path);
/* A directory, without what is in it. It is made even if it is hidden. */
bool copy_directory(struct copier *copier, const char *path);
/* All of an origin that is no repository. */
bool copy_everything(struct copier *copier);
/* Adds a file that git has put in the clone. */
bool copy_adopt(struct copier *copier, const char *path);
bool copy_is_hidden(const struct scratch *scratch, const char *path);

/* Fills in `scratch->carried`. A path on the command line is relative to the workspace. */
bool copy_choose_carried(struct scratch *scratch, const struct command_line *line,
                         const struct config *config, const char *workspace);
/* Copies those, without adding them to the base. */
bool copy_carried(struct copier *copier);
