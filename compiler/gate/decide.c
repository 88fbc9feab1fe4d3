/* The decision. The sandbox, the approval policy and the ladder each give an answer, and the
 * strictest stands. */
#include "compiler/audit/evaluator.h"
#include "compiler/gate/gate.h"

static void tighten(struct ruling *ruling, enum response response, const char *reason)
{
    if (response > ruling->response || !ruling->reason) {
        ruling->response = response;
        ruling->reason = reason;
    }
}

/* A question that may not be put is a refusal. */
static void want_approval(struct arena *arena, const struct gate *gate, enum category category,
                          const char *why, struct ruling *ruling)
{
    if (gate->policy == APPROVAL_NEVER)
        tighten(
            ruling, RESPONSE_DENY,
            text_concat(arena, why,
                        ", and the approval policy is \"never\"; do without it, or tell the user"));
    else if (gate->policy == APPROVAL_GRANULAR && !gate->categories[category])
        tighten(ruling, RESPONSE_DENY,
                text_format(arena,
                            "%s, and the category \"%s\" is off; do without it, or tell the user",
                            why, gate_category_name(category)));
    else
        tighten(ruling, RESPONSE_ASK, why);
}

static const char *cite(struct arena *arena, const struct rule *rule, const char *verb)
{
    return text_format(arena, "the rule at %s:%u %s%s%s", rule->where.source->name,
                       rule->where.line, verb, rule->justification ? ": " : "",
                       rule->justification ? rule->justification : "");
}

static void apply_policy(struct arena *arena, const struct gate *gate, const struct action *action,
                         struct ruling *ruling)
{
    const struct rule *rule = ruling->judgement.strictest;
    if (rule && rule->decision == RULE_FORBIDDEN)
        tighten(ruling, RESPONSE_DENY, cite(arena, rule, "forbids it"));
    else if (rule && rule->decision == RULE_PROMPT)
        want_approval(arena, gate, CATEGORY_RULES, cite(arena, rule, "needs approval for it"),
                      ruling);
    else if (ruling->judgement.vouched || action->kind == ACTION_READ)
        tighten(ruling, RESPONSE_RUN, rule ? cite(arena, rule, "allows it") : "it only reads");
    else if (gate->policy == APPROVAL_UNTRUSTED)
        tighten(ruling, RESPONSE_ASK,
                "it is not known to be safe, and the approval policy is \"untrusted\"");
    else
        tighten(ruling, RESPONSE_RUN, "it stays inside the sandbox");
    if (action->caller_asks)
        want_approval(arena, gate, action->category, "approval was requested", ruling);
}

static void apply_ladder(struct arena *arena, const struct gate *gate, const struct action *action,
                         struct ruling *ruling)
{
    if (gate->mode == LADDER_YOLO && ruling->response == RESPONSE_ASK)
        *ruling = (struct ruling){RESPONSE_RUN, "it is approved automatically", ruling->judgement};
    if (action->kind == ACTION_READ)
        return;
    if (gate->mode == LADDER_PLAN)
        tighten(ruling, RESPONSE_DENY,
                "the approval mode is \"plan\", which only reads; describe the step instead");
    else if (gate->mode == LADDER_ASK ||
             (gate->mode == LADDER_AUTO_EDIT && action->kind != ACTION_WRITE))
        want_approval(arena, gate, CATEGORY_SANDBOX,
                      "the approval mode asks before this kind of action", ruling);
}

static struct answer ask_sandbox(const struct evaluator *evaluator, const struct action *action)
{
    if (action->kind == ACTION_CONNECT)
        return evaluate_connection(evaluator, action->subject, action->port);
    unsigned right = action->kind == ACTION_READ ? BLOB_READ : BLOB_WRITE;
    struct answer answer = evaluate_path(evaluator, action->subject, right);
    /* The caller would be the one to read it, and the process there is the caller's own. */
    answer.allowed &= !path_within("/proc", answer.real);
    /* A mount cannot cover a missing path, but an answer can. */
    const struct bound_hole *missing =
        answer.allowed ? evaluator_hole_at(evaluator, answer.real, right) : NULL;
    if (missing && right == BLOB_WRITE)
        answer = (struct answer){.in_hole = true, .real = answer.real, .decider = missing->item};
    LIST_EACH (hole, &evaluator->holes)
        if (answer.allowed && action->whole_tree && hole->exists &&
            hole->item->record.kind == BLOB_HIDE && path_within(answer.real, hole->real))
            return (struct answer){.flag = text_format(evaluator->host->arena,
                                                       "search a narrower path, since %s is hidden",
                                                       hole->real)};
    answer.flag = answer.allowed ? NULL : evaluator_flag(evaluator, &answer, right);
    return answer;
}

/* A command is held in by the kernel. Anything else the caller does itself, on our word. */
static void apply_sandbox(struct host *host, const struct gate *gate, const struct action *action,
                          struct ruling *ruling)
{
    static const char *const verbs[] = {
        [ACTION_READ] = "reading", [ACTION_WRITE] = "writing", [ACTION_CONNECT] = "connecting to"};
    struct evaluator evaluator;
    if (!evaluator_bind(host, &gate->decoded, gate->compilation.resolution.workspace, &evaluator)) {
        tighten(ruling, RESPONSE_DENY, "the workspace is gone");
        return;
    }
    struct answer answer = ask_sandbox(&evaluator, action);
    if (!answer.allowed)
        tighten(ruling, RESPONSE_DENY,
                text_format(host->arena,
                            "the sandbox does not allow %s %s, and no approval can change that; "
                            "the user could: %s",
                            verbs[action->kind], action->subject, answer.flag));
}

struct ruling gate_decide(struct host *host, const struct gate *gate, const struct action *action)
{
    struct ruling ruling = {0};
    if (action->kind == ACTION_EXEC)
        ruling.judgement = judge_command(host, &gate->rules, gate->search_path, &action->command);
    else if (action->kind == ACTION_CONNECT)
        ruling.judgement =
            judge_connection(host->arena, &gate->rules, action->subject, action->detail);
    if (action->kind != ACTION_EXEC && action->kind != ACTION_OTHER)
        apply_sandbox(host, gate, action, &ruling);
    apply_policy(host->arena, gate, action, &ruling);
    apply_ladder(host->arena, gate, action, &ruling);
    return ruling;
}
