/* What a clone takes over from the origin's own git settings: remotes, identity and line ends. */
#pragma once

#include "compiler/bulle/scratch/scratch.h"

/* Adds the options that give them to git clone. */
bool remotes_add_clone_options(const struct scratch *scratch, text_list *arguments);
/* A push to a URL that the command put in `changed`, its version of the clone's configuration, says
 * nothing of the real remote. This moves the record of each such push to refs/pushed-elsewhere/. */
void remotes_forget_redirected_pushes(const struct scratch *scratch, const char *changed);
