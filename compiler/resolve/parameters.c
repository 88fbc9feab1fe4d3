/* The bound of each parameter. It counts as a grant wherever that is the careful view, as for what
 * the policy can write, and never where a grant is relied on. */
#include "compiler/resolve/resolver.h"
#include "stub/system/status.h"

/* It need not exist where the blob is compiled. A launch that gives a path below it finds out. */
bool parameters_add_bound(struct resolver *resolver, struct resolved_path wanted)
{
    wanted.cause = CAUSE_PARAMETER;
    wanted.flags |= BLOB_SKIP_MISSING;
    struct resolved_path resolved = resolver_look_up(resolver, wanted);
    if (resolved.leads_nowhere)
        return report_error(resolver->report, wanted.origin->where, "the bound %s: %s",
                            resolved.named, resolved.remark);
    resolver_add(resolver, resolved);
    return strlen(resolved.place.path) < BLOB_PATH_SIZE - 1 ||
           report_error(resolver->report, wanted.origin->where, "the path is longer than %d bytes",
                        BLOB_PATH_SIZE - 2);
}

static bool find_bound(struct resolver *resolver, const struct parameter *parameter,
                       unsigned number)
{
    const struct setting *setting = parameter->origin;
    struct plain_entry entry;
    if (!entries_expand_plain(resolver, setting,
                              setting->layer->has_literal_paths
                                  ? entry_for_literal(resolver->arena, parameter->within)
                                  : parameter->within,
                              &entry))
        return false;
    if (!entry.place.path || entry.is_glob)
        return report_error(resolver->report, setting->where, "%s %s: the bound \"%s\" %s",
                            setting->name, parameter->name, parameter->within,
                            entry.is_glob ? "is one path, with no wildcard"
                                          : "names a variable that is not set");
    return parameters_add_bound(
        resolver,
        (struct resolved_path){entries_redirect(resolver, setting, entry.place), .origin = setting,
                               .flags = parameter->rights, .parameter = number});
}

bool parameters_find(struct resolver *resolver)
{
    bool valid = true;
    unsigned number = 0;
    LIST_EACH (parameter, &resolver->policy->parameters)
        valid &= find_bound(resolver, parameter, ++number);
    return valid;
}

bool parameters_check_trust(struct resolver *resolver)
{
    LIST_EACH (resolved, &resolver->result->paths)
        if (resolved->parameter && !resolved_path_is_stored(resolved))
            return report_failure(resolver->report, STATUS_POLICY, resolved->origin->where,
                                  "the bound %s leads through a symlink that a command could have "
                                  "made, or out of its root; name the real path",
                                  resolved->named ? resolved->named : resolved->place.path);
    return true;
}
