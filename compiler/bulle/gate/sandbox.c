/* The audit counts the whole of a parameter's bound. The gate answers for one launch, so it fills
 * the parameters as stub/exec/parameters.c will. */
#include "compiler/bulle/gate/gate.h"
#include "stub/blob/names.h"
#include "stub/blob/places.h"

static void add_given_paths(struct arena *arena, const struct gate *gate, const struct roots *roots,
                            const struct item *bound, item_list *rules)
{
    char path[BLOB_PATH_SIZE];
    const char *within = roots_locate(arena, roots, item_place(bound));
    LIST_EACH (given, &gate->given_paths) {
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

static const struct decoded *fill_parameters(struct host *host, const struct gate *gate)
{
    struct roots roots;
    item_list rules = {0};
    roots_bind(host, gate->workspace, &roots);
    LIST_EACH (rule, &gate->decoded.sections[BLOB_RULES]) {
        if (rule->parameter)
            add_given_paths(host->arena, gate, &roots, rule, &rules);
        else
            LIST_PUSH(host->arena, &rules, *rule);
    }
    struct decoded *filled = ARENA_NEW(host->arena, struct decoded);
    *filled = gate->decoded;
    filled->sections[BLOB_RULES] = rules;
    return filled;
}

bool gate_check_workspace(struct host *host, const struct gate *gate)
{
    return !gate->workspace || !host_walk(host, "/", gate->workspace).links.count ||
           report_error(host->report, NOWHERE,
                        "the workspace %s now leads through a symlink, which a command may have "
                        "made; put the directory back, or start the gate again",
                        gate->workspace);
}

bool gate_bind(struct host *host, const struct gate *gate, struct evaluator *evaluator)
{
    bool has_parameters = gate->decoded.blob.counts[BLOB_PARAMETERS];
    return gate_check_workspace(host, gate) &&
           evaluator_bind(host, has_parameters ? fill_parameters(host, gate) : &gate->decoded,
                          gate->workspace, evaluator);
}
