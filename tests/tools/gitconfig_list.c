/* Lists a git configuration file as `git config --list --null --file FILE` does. */
#include "compiler/host/host.h"
#include "stub/system/gitconfig/gitconfig.h"

#include <stdio.h>

int main(int count, char **arguments)
{
    struct arena arena = {.exhausted = abort};
    struct report report = report_start(&arena, "gitconfig-list");
    struct host host = host_start(&report, NULL);
    struct source source;
    if (count != 2 || host_read(&host, arguments[1], HOST_LARGEST_TEXT, &source))
        return 2;
    struct gitconfig config = gitconfig_parse(&arena, source.text, source.size);
    LIST_EACH (entry, &config.entries) {
        if (*entry->section || entry->subsection)
            printf("%s.", entry->section);
        if (entry->subsection)
            printf("%s.", entry->subsection);
        printf("%s%s%s%c", entry->key, entry->value ? "\n" : "", entry->value ? entry->value : "",
               0);
    }
    if (config.bad_line)
        fprintf(stderr, "bad config line %u\n", config.bad_line);
    return config.bad_line != 0;
}
