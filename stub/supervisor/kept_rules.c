#include "stub/supervisor/kept_rules.h"

#include "stub/exec/landlock.h"
#include "stub/system/kernel.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>

struct kept_rule {
    unsigned type;
    int64_t object;
    uint64_t access;
};

static struct {
    struct kept_rule *rules;
    size_t count, room, most;
    bool is_incomplete;
} kept;

static void keep(unsigned type, int64_t object, uint64_t access)
{
    if (kept.count == kept.room) {
        kept.room = 2 * kept.room + 64;
        kept.rules = realloc(kept.rules, kept.room * sizeof *kept.rules);
        must(kept.rules ? 0 : -1, "keep the rules");
    }
    if (type == LANDLOCK_PATH_RULE)
        object = kept.count < kept.most ? fcntl((int)object, F_DUPFD_CLOEXEC, 0) : -1;
    kept.is_incomplete |= object < 0;
    if (object >= 0)
        kept.rules[kept.count++] = (struct kept_rule){type, object, access};
}

void kept_rules_forget(void)
{
    for (; kept.count; kept.count--)
        if (kept.rules[kept.count - 1].type == LANDLOCK_PATH_RULE)
            close((int)kept.rules[kept.count - 1].object);
    kept.is_incomplete = false;
}

void kept_rules_start(struct launch *launch)
{
    struct rlimit files;
    must(getrlimit(RLIMIT_NOFILE, &files), "read a resource limit");
    kept_rules_forget();
    /* The jobs need the other half. */
    kept.most = files.rlim_cur / 2;
    launch->keep_rule = keep;
}

bool kept_rules_finish(struct launch *launch)
{
    launch->keep_rule = NULL;
    if (launch->abi)
        close(launch->ruleset);
    return !kept.is_incomplete;
}

void kept_rules_build(struct launch *launch)
{
    landlock_start(launch);
    for (const struct kept_rule *rule = kept.rules; rule < kept.rules + kept.count; rule++)
        must(landlock_add_rule(launch, rule->type, rule->object, rule->access),
             "add a Landlock rule");
}

void kept_rules_add_right(const struct launch *launch, uint64_t right)
{
    for (const struct kept_rule *rule = kept.rules; rule < kept.rules + kept.count; rule++)
        if (rule->type == LANDLOCK_PATH_RULE && rule->access & right)
            must(landlock_add_rule(launch, rule->type, rule->object, right), "add a Landlock rule");
}
