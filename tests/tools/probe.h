/* probe ACTION [ARGUMENT...] tries one thing and exits with 0 if the kernel allowed it, or prints
 * why not and exits with 1. It is static, so it runs under any policy and in a bare guest. */
#pragma once

struct action {
    const char *name;
    int argument_count;
    /* Returns a negative number with errno set, if it was refused. */
    long (*run)(char **arguments);
};

/* Each list ends with an entry that has no name. */
extern const struct action file_actions[], socket_actions[], process_actions[], limit_actions[],
    tree_actions[];
