/* An earlier run may have planted any link that lies inside a write grant, so every link on the way
 * to a root is checked, those in other links' targets too. */
#include "stub/beneath.h"
#include "stub/launch.h"

#include <string.h>
#include <unistd.h>

static void refuse_if_writable(struct launch *launch, const char *what, const char *holder)
{
    int directory = (int)must(open(holder, O_ROOT), "examine a symlink's directory");
    BLOB_EACH (rule, &launch->blob, BLOB_RULES) {
        struct stat status;
        const char *granted = rule.flags & BLOB_WRITE ? launch_path(launch, &rule) : NULL;
        if (granted && strcmp(granted, "/") != 0 && is_there(stat(granted, &status), granted) &&
            route_is_within(&status, directory))
            die(STATUS_POLICY,
                "%s leads through a symlink in %s, and the policy can write %s; use the real path",
                what, holder, granted);
    }
    close(directory);
}

void launch_refuse_planted_links(struct launch *launch, const char *what, const char *path)
{
    struct route_stop *stop = NULL;
    for (route_add(&stop, path, 0); stop; stop = stop->next) {
        if (!stop->target)
            continue;
        char *holder = make_path("%s", stop->path);
        strrchr(holder, '/')[1] = '\0';
        refuse_if_writable(launch, what, holder);
    }
}
