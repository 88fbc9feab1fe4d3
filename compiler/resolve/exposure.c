#include "compiler/resolve/exposure.h"

void exposure_add(struct host *host, guarded_list *list, const char *what, const char *path)
{
    struct host_walk walk = host_walk(host, "/", host_absolute(host, path));
    struct guarded guarded = {what, path, walk.real, {0}};
    LIST_EACH (link, &walk.links)
        LIST_PUSH(host->arena, &guarded.holders, path_parent(host->arena, *link));
    LIST_PUSH(host->arena, list, guarded);
}

guarded_list exposure_guarded(struct host *host, const struct roots *roots,
                              const struct config *config, const char *blob)
{
    static const char *const programs[] = {"bulle", "bullec", "bulle-exec", "bulle-supervisor"};
    guarded_list list = {0};
    const char *usual = roots->named[BLOB_ROOT_CONFIG]
                            ? path_join(host->arena, roots->named[BLOB_ROOT_CONFIG], "bulle")
                            : NULL;
    const char *directory = config ? config->directory : usual, *beside = host_sibling(host, "");
    if (blob && !text_equal(blob, "-"))
        exposure_add(host, &list, "the blob", blob);
    if (directory)
        exposure_add(host, &list, "the configuration", directory);
    const char *file =
        directory ? host_absolute(host, path_join(host->arena, directory, "config.toml")) : NULL;
    if (file && host_examine(host, file)->kind == HOST_LINK)
        exposure_add(host, &list, "the configuration", file);
    if (usual && directory && !text_equal(usual, directory))
        exposure_add(host, &list, "the configuration", usual);
    for (size_t i = 0; beside && i < COUNT_OF(programs); i++) {
        const char *path = path_join(host->arena, beside, programs[i]);
        LIST_PUSH(host->arena, &list, (struct guarded){"bulle itself", path, path, {0}});
    }
    return list;
}

bool exposure_reaches_link(const struct guarded *guarded, const char *granted)
{
    LIST_EACH (holder, &guarded->holders)
        if (path_within(granted, *holder))
            return true;
    return false;
}

bool exposure_reaches(const struct guarded *guarded, const char *granted)
{
    return exposure_reaches_link(guarded, granted) || path_overlap(granted, guarded->real);
}
