#include "compiler/model/given_paths.h"

#include "stub/blob/names.h"
#include "stub/blob/places.h"

static void add_given_paths(struct arena *arena, const text_list *given_paths,
                            const struct roots *roots, const struct item *bound, item_list *rules)
{
    char path[BLOB_PATH_SIZE];
    const char *within = roots_locate(arena, roots, item_place(bound));
    LIST_EACH (given, given_paths) {
        const char *sign = strchr(*given, '=');
        if (!within || !sign || !sign[1] || !names_equal(bound->parameter, *given) ||
            !places_clean(sign + 1, path) || !places_below(within, path))
            continue;
        struct item rule = {bound->record, BLOB_RULES, .origins = bound->origins};
        rule.record.data =
            path_join(arena, bound->record.data, text_duplicate(arena, places_below(within, path)));
        rule.record.size = strlen(rule.record.data);
        rule.record.flags &= BLOB_RIGHTS;
        rule.record.value = 0;
        LIST_PUSH(arena, rules, rule);
    }
}

const struct decoded *given_paths_fill(struct host *host, const struct decoded *decoded,
                                       const char *workspace, const text_list *given_paths)
{
    if (!decoded->blob.counts[BLOB_PARAMETERS])
        return decoded;
    struct roots roots;
    item_list rules = {0};
    roots_bind(host, workspace, &roots);
    LIST_EACH (rule, &decoded->sections[BLOB_RULES]) {
        if (rule->parameter)
            add_given_paths(host->arena, given_paths, &roots, rule, &rules);
        else
            LIST_PUSH(host->arena, &rules, *rule);
    }
    struct decoded *filled = ARENA_NEW(host->arena, struct decoded);
    *filled = *decoded;
    filled->sections[BLOB_RULES] = rules;
    return filled;
}
