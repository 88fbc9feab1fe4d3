/* PATH and the tools' variables often name a directory in a project, such as its virtual
 * environment, and go on naming it in other workspaces. A run in that project could have made any
 * link there, though the present policy cannot write it. */
#include "compiler/resolve/resolver.h"
#include "stub/blob/places.h"

#include <unistd.h>

static bool is_where_tools_are_installed(const struct roots *roots, const char *directory)
{
    static const char *const system[] = {
        "/usr", "/opt", "/nix", "/home/linuxbrew", "/var/home/linuxbrew", NULL};
    static const char *const in_home[] = {"bin", "Library", NULL};
    const char *home = roots->real[BLOB_ROOT_HOME],
               *below_home = home ? places_below(home, directory) : NULL;
    if (below_home && (*below_home == '.' || path_within_any(in_home, below_home)))
        return true;
    for (enum blob_root root = BLOB_ROOT_CONFIG; root <= BLOB_ROOT_RUNTIME; root++)
        if (roots->real[root] && path_within(roots->real[root], directory))
            return true;
    return !below_home && path_within_any(system, directory);
}

/* A command can remove its .git, but not its $TMP. */
static bool is_project(struct host *host, const char *directory)
{
    struct places_temp temp;
    places_locate_temp(host->environment, geteuid(), directory, &temp);
    const char *left_by_run =
        text_format(host->arena, "%s/%s/%s", temp.base, temp.user, temp.workspace);
    return host_examine(host, path_join(host->arena, directory, ".git"))->kind != HOST_MISSING ||
           host_examine(host, left_by_run)->kind != HOST_MISSING;
}

static bool is_in_project(struct resolver *resolver, const char *directory)
{
    if (is_where_tools_are_installed(resolver->roots, directory))
        return false;
    for (const char *at = directory; !roots_is_too_wide(resolver->roots, at);
         at = path_parent(resolver->arena, at))
        if (is_project(resolver->host, at))
            return host_user_can_replace(resolver->host, directory);
    return false;
}

/* A run that could write the directory could read all of this. */
static const char *surroundings(struct arena *arena, const char *directory)
{
    return text_is_among(path_name(directory), TEXTS("bin", ".bin")) ? path_parent(arena, directory)
                                                                     : directory;
}

const char *project_link_leading_out(struct resolver *resolver, const text_list *links,
                                     const char *real)
{
    LIST_EACH (link, links) {
        const char *directory = path_parent(resolver->arena, *link);
        if (!path_within(surroundings(resolver->arena, directory), real) &&
            is_in_project(resolver, directory))
            return *link;
    }
    return NULL;
}
