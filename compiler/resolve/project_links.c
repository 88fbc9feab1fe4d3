/* PATH and the tools' variables often name a directory in a project, such as its virtual
 * environment, and go on naming it in other workspaces. A run in that project could have made any
 * link there, though the present policy cannot write it.
 *
 * Nothing records where runs have been, and a mark such as .git is theirs to remove. So a project
 * is told by its place alone. */
#include "compiler/resolve/resolver.h"
#include "stub/blob/places.h"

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

static bool may_be_in_project(struct resolver *resolver, const char *directory)
{
    return !roots_is_too_wide(resolver->roots, directory) &&
           !is_where_tools_are_installed(resolver->roots, directory) &&
           host_user_can_replace(resolver->host, directory);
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
            may_be_in_project(resolver, directory))
            return *link;
    }
    return NULL;
}
