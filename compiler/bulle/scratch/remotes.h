/* What a clone takes over from the origin's own git settings: remotes, identity and line ends. */
#pragma once

#include "compiler/bulle/scratch/scratch.h"

/* Adds the options that give them to git clone. */
bool remotes_add_clone_options(const struct scratch *scratch, text_list *arguments);
