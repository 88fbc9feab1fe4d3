/* Holds a launch to /etc/bulle/ceiling.blob. This guards against mistakes: the machine's own user
 * can always run bulle-exec, or the command itself. */
#include "compiler/audit/ceiling.h"
#include "compiler/bulle/spawn/spawn.h"
#include "compiler/host/site.h"
#include "stub/system/status.h"

#include <errno.h>
#include <unistd.h>

enum { MOST_LISTED = 20 };

/* The real path that the launch will take, or NULL if it will find none. */
static const char *workspace_of(struct host *host, const struct spawn *spawn,
                                const struct decoded *policy)
{
    struct roots roots;
    const struct item *stored = decoded_first(policy, BLOB_WORKSPACE);
    roots_bind(host, NULL, &roots);
    const char *named = spawn->workspace ? spawn->workspace
                        : stored         ? roots_locate(host->arena, &roots, item_place(stored))
                                         : "";
    return named ? host_follow(host, named).real : NULL;
}

static bool load(struct host *host, const char *workspace, struct ceiling *ceiling)
{
    /* Opening a named pipe would wait for ever. */
    int file = host_open(host, SITE_CEILING);
    if (file < 0)
        host_report_unreadable(host, STATUS_POLICY, SITE_CEILING, errno, 0);
    else
        close(file);
    if (file < 0 || !ceiling_load(host, SITE_CEILING, workspace, ceiling))
        return report_hint(host->report, "nothing runs until this machine's ceiling can be read");
    /* A ceiling only takes away, so it is applied whoever wrote it. */
    const char *part = site_part_not_kept_by_root(host, SITE_CEILING);
    if (part)
        report_warning(host->report, NOWHERE,
                       "not only root can change %s, so this machine's ceiling can be lifted",
                       part);
    return true;
}

/* No launch may be granted home or / as its workspace, so the ceiling's grant of the workspace
 * must not stand for all that is in them. Returns whether there was such a grant. */
static bool drop_workspace_grant(struct decoded *ceiling)
{
    item_list *rules = &ceiling->sections[BLOB_RULES];
    size_t before = rules->count, kept = 0;
    LIST_EACH (rule, rules)
        if (rule->record.root != BLOB_ROOT_WORKSPACE || rule->record.size)
            rules->items[kept++] = *rule;
    rules->count = kept;
    return kept < before;
}

static void report_excess(struct report *report, const gain_list *excess)
{
    report_failure(report, STATUS_POLICY, NOWHERE,
                   "the policy exceeds this machine's ceiling, " SITE_CEILING ", by %s: %s",
                   excess->items[0].topic, excess->items[0].text);
    for (size_t i = 1; i < excess->count && i < MOST_LISTED; i++)
        report_hint(report, "and by %s: %s", excess->items[i].topic, excess->items[i].text);
    if (excess->count > MOST_LISTED)
        report_hint(report, "and %zu more", excess->count - MOST_LISTED);
}

bool machine_ceiling_admits(struct host *host, const struct spawn *spawn)
{
    struct decoded policy;
    struct ceiling ceiling = {0};
    struct roots roots;
    gain_list excess;
    if (!site_has(host, SITE_CEILING))
        return true;
    decoded_from_blob(host->arena, "the policy", spawn->blob, &policy);
    const char *workspace = workspace_of(host, spawn, &policy);
    roots_bind(host, workspace, &roots);
    if (!load(host, workspace, &ceiling))
        return false;
    bool has_dropped = workspace && roots_is_too_wide(&roots, workspace) &&
                       !decoded_first(&ceiling.stored, BLOB_WORKSPACE) &&
                       drop_workspace_grant(&ceiling.stored);
    if (!ceiling_find_excess(host, &ceiling, &policy, &roots, &excess))
        return false;
    if (!excess.count)
        return true;
    report_excess(host->report, &excess);
    return has_dropped &&
           report_hint(host->report,
                       "%s is too wide to be a workspace, so the ceiling does not grant it",
                       workspace);
}
