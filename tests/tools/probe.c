#include "tests/tools/probe.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments)
{
    const struct action *const lists[] = {file_actions, socket_actions, process_actions,
                                          limit_actions, tree_actions};
    for (size_t i = 0; i < sizeof lists / sizeof *lists && count > 1; i++) {
        for (const struct action *action = lists[i]; action->name; action++) {
            if (strcmp(action->name, arguments[1]) != 0 || count - 2 < action->argument_count)
                continue;
            if (action->run(arguments + 2) >= 0)
                return 0;
            fprintf(stderr, "probe %s: refused: %s\n", action->name, strerror(errno));
            return 1;
        }
    }
    fputs("probe: unknown action, or too few arguments\n", stderr);
    return 64;
}
