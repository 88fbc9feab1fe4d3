/* ssh refuses an included file that is neither the user's nor root's, and in a user namespace
 * root's files belong to nobody. This lists the ones that the supervisor is to replace there. */
#include "compiler/resolve/resolver.h"

#include <sys/stat.h>

static bool may_enter_user_namespace(const struct resolver *resolver)
{
    const struct policy *policy = resolver->policy;
    if (policy->stored)
        return policy->stored->needs & BLOB_NEEDS_SUPERVISOR;
    return resolver->result->holes.count || policy->view.count || policy->private_view.level ||
           policy->reach == BLOB_NETWORK_PRIVATE || policy->limits[BLOB_TIMEOUT];
}

/* By name alone, so that no other policy pays for a look at the files. */
static bool grants(const struct resolver *resolver, const char *path)
{
    LIST_EACH (resolved, &resolver->result->paths)
        if (resolved_path_is_stored(resolved) && resolved->real &&
            (path_within(resolved->real, path) || path_within(resolved->named, path)))
            return true;
    return false;
}

static bool can_read_settings(const struct resolver *resolver)
{
    const char *home = resolver->roots->real[BLOB_ROOT_HOME];
    return grants(resolver, SSH_SYSTEM_SETTINGS) ||
           (home && grants(resolver, path_join(resolver->arena, home, SSH_USER_SETTINGS)));
}

static bool needs_copy(const struct resolver *resolver, const struct ssh_file *file)
{
    struct stat status;
    return file->owner_is_checked && !file->problem &&
           coverage_at(&resolver->result->granted, file->walk.real) &&
           lstat(file->walk.real, &status) == 0 && status.st_uid == 0;
}

void owned_copies_find(struct resolver *resolver)
{
    if (resolver->policy->target == BLOB_MACOS || !may_enter_user_namespace(resolver) ||
        !can_read_settings(resolver))
        return;
    const ssh_file_list *files = ssh_all_files(resolver);
    struct setting *origin = ARENA_NEW(resolver->arena, struct setting);
    origin->layer = layer_new(resolver->arena, LAYER_BUILT_IN, "ssh's settings", "");
    LIST_EACH (file, files)
        if (needs_copy(resolver, file))
            LIST_PUSH(resolver->arena, &resolver->result->owned_copies,
                      (struct hole){roots_place(resolver->roots, file->walk.real, BLOB_ROOT_HOME),
                                    .origin = origin});
}
