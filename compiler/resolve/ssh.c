/* The `ssh:` resolvers. */
#include "compiler/resolve/resolver.h"

static const char *const resolver_names[] = {[SSH_AGENT] = "ssh:agent",
                                             [SSH_SETTINGS] = "ssh:settings",
                                             [SSH_KNOWN_HOSTS] = "ssh:known-hosts",
                                             [SSH_PUBLIC_KEYS] = "ssh:public-keys"};

const ssh_file_list *ssh_all_files(struct resolver *resolver)
{
    if (!resolver->ssh_files) {
        resolver->ssh_files = ARENA_NEW(resolver->arena, ssh_file_list);
        *resolver->ssh_files = ssh_files_find(resolver->host, resolver->roots);
    }
    return resolver->ssh_files;
}

ssh_file_list ssh_files_of(struct resolver *resolver, const char *name)
{
    const ssh_file_list *all = ssh_all_files(resolver);
    ssh_file_list files = {0};
    LIST_EACH (file, all)
        if (text_equal(resolver_names[file->role], name))
            LIST_PUSH(resolver->arena, &files, *file);
    return files;
}

bool ssh_grant(struct resolver *resolver, struct resolved_path wanted, const char *name)
{
    ssh_file_list files = ssh_files_of(resolver, name);
    wanted.flags |= BLOB_SKIP_MISSING | BLOB_SKIP_LINK;
    LIST_EACH (file, &files) {
        wanted.place = roots_place(resolver->roots, file->named, BLOB_ROOT_HOME);
        wanted.witnesses = file->witnesses;
        struct resolved_path resolved = resolver_look_up(resolver, wanted);
        if (file->problem) {
            resolved.outcome = OUTCOME_SKIPPED;
            resolved.remark = file->problem;
        }
        resolver_add(resolver, resolved);
    }
    return files.count;
}

/* ssh passes over a directory that it cannot list, and would not say why a host is unknown. In a
 * private view it can list what is there. */
void ssh_advise(struct resolver *resolver)
{
    if (!resolver->ssh_files || resolver->policy->private_view.level)
        return;
    LIST_EACH (file, resolver->ssh_files) {
        if (!file->problem || file->walk.kind != HOST_DIRECTORY ||
            coverage_at(&resolver->result->granted, file->walk.real))
            continue;
        report_warning(resolver->report, NOWHERE,
                       "ssh will not find the files that a glob includes from %s, which is not "
                       "granted because %s",
                       file->named, file->problem);
        report_hint(resolver->report, "give them a directory of their own, or name each");
    }
}
