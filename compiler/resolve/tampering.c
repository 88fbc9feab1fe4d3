/* One run must not widen the next. trust.c sees to that for each grant. What is checked here
 * comes before the grants, and so cannot be dropped, only refused. */
#include "compiler/resolve/resolver.h"
#include "stub/system/status.h"

bool tampering_link_is_pinned(struct resolver *resolver, const char *link)
{
    LIST_EACH (hole, &resolver->result->holes) {
        text_list links = resolver->roots->real[hole->place.root]
                              ? roots_walk(resolver->host, resolver->roots, hole->place).links
                              : (text_list){0};
        if (text_list_has(&links, link))
            return true;
    }
    return false;
}

static bool check_links(struct resolver *resolver, const trusted_link_list *links)
{
    LIST_EACH (link, links)
        if (trust_link_may_be_planted(resolver, link->path) &&
            !tampering_link_is_pinned(resolver, link->path))
            return report_failure(resolver->report, STATUS_POLICY, NOWHERE,
                                  "%s is reached through %s, a symlink that the command can "
                                  "change; name its real path",
                                  link->leads_to, link->path);
    return true;
}

static bool check_search_paths(struct resolver *resolver)
{
    struct host *host = resolver->host;
    LIST_EACH (rule, &resolver->policy->environment) {
        if (rule->tier != TIER_FILE || !text_is_among(rule->name, TEXTS("PATH", "LD_LIBRARY_PATH")))
            continue;
        const char *file = host_follow(host, rule->origin->value).real;
        if (coverage_at(&resolver->writable, file) &&
            !resolution_protects(host, resolver->result, file))
            return report_failure(resolver->report, STATUS_POLICY, NOWHERE,
                                  "%s sets %s, which decides what is granted, and the command can "
                                  "write it; use --env for that, or --protect the file",
                                  rule->origin->value, rule->name);
    }
    return true;
}

bool tampering_check(struct resolver *resolver)
{
    /* A command that can write everywhere has nothing to gain. */
    return coverage_at(&resolver->writable, "/") ||
           (check_links(resolver, &resolver->policy->links) &&
            check_links(resolver, &resolver->links) && check_search_paths(resolver));
}
