#include "compiler/host/site.h"

#include "stub/system/status.h"

#include <errno.h>
#include <sys/stat.h>

bool site_has(struct host *host, const char *path)
{
    if (!text_equal(path, SITE_DIRECTORY)) {
        const char *parent = path_parent(host->arena, path);
        if (!site_has(host, parent))
            return false;
        /* A link to nowhere is a directory that went missing, not one that was never there. */
        if (host_walk(host, "/", parent).kind != HOST_DIRECTORY)
            return true;
    }
    return host_examine(host, path)->error != ENOENT;
}

static const char *loose_part(struct arena *arena, const char *real)
{
    for (; !text_equal(real, "/"); real = path_parent(arena, real)) {
        struct stat status;
        if (stat(real, &status) == 0 &&
            (status.st_uid != 0 || status.st_mode & (S_IWGRP | S_IWOTH)))
            return real;
    }
    return NULL;
}

const char *site_part_not_kept_by_root(struct host *host, const char *path)
{
    struct host_walk walk = host_walk(host, "/", path);
    const char *part = loose_part(host->arena, walk.real);
    LIST_EACH (link, &walk.links)
        part = part ? part : loose_part(host->arena, path_parent(host->arena, *link));
    return part;
}

bool site_require_kept_by_root(struct host *host, const char *path)
{
    const char *part = site_part_not_kept_by_root(host, path);
    if (!part)
        return true;
    report_failure(host->report, STATUS_POLICY, NOWHERE,
                   "%s is not trusted, since not only root can change %s", path, part);
    return report_hint(host->report,
                       "give it to root, and take the right to write from all others");
}
