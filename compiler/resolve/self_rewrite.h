/* The files that decide what later runs may do. A policy that can write one can widen itself. */
#pragma once

#include "compiler/resolve/resolution.h"

struct launch_input {
    const char *what, *path;
    const char *real;
    text_list holders;    /* the directory of each link on the way to it */
    bool is_switched_off; /* it is /dev/null, so only those links can change it */
};

typedef LIST(struct launch_input) launch_input_list;

/* The configuration (the usual one if `config` is NULL), our programs, and `blob` if it is given.
 */
launch_input_list self_rewrite_inputs(struct host *host, const struct roots *roots,
                                      const struct config *config, const char *blob);
void self_rewrite_add_input(struct host *host, launch_input_list *list, const char *what,
                            const char *path);

/* Whether a write grant on this real path reaches it. */
bool self_rewrite_reaches(const struct launch_input *input, const char *granted);
/* Whether it could swap a link on the way, so that protecting the file itself is not enough. */
bool self_rewrite_reaches_link(const struct launch_input *input, const char *granted);

/* Warns of a policy that can write one of its inputs, or refuses it if the request is strict. */
bool self_rewrite_check(struct host *host, const struct policy *policy,
                        const struct resolution *resolution);
