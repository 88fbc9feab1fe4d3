/* The decision. The sandbox, the approval policy and the approval mode each give an answer, and the
 * strictest stands. */
#include "compiler/bulle/gate/gate.h"
#include "compiler/host/namespaces.h"
#include "stub/blob/hosts.h"
#include "stub/system/private_places.h"

static void tighten(struct gate_decision *decision, enum response response, const char *reason)
{
    if (response > decision->response || !decision->reason) {
        decision->response = response;
        decision->reason = reason;
    }
}

/* A question that may not be put is a refusal. */
static void want_approval(struct arena *arena, const struct gate *gate, enum category category,
                          const char *why, struct gate_decision *decision)
{
    if (gate->policy == APPROVAL_NEVER)
        tighten(
            decision, RESPONSE_DENY,
            text_concat(arena, why,
                        ", and the approval policy is \"never\"; do without it, or tell the user"));
    else if (gate->policy == APPROVAL_GRANULAR && !gate->categories[category])
        tighten(decision, RESPONSE_DENY,
                text_format(arena,
                            "%s, and the category \"%s\" is off; do without it, or tell the user",
                            why, gate_category_name(category)));
    else
        tighten(decision, RESPONSE_ASK, why);
}

static const char *cite(struct arena *arena, const struct rule *rule, const char *verb)
{
    return text_format(arena, "the rule at %s:%u %s%s%s", rule->where.source->name,
                       rule->where.line, verb, rule->justification ? ": " : "",
                       rule->justification ? rule->justification : "");
}

static void apply_policy(struct arena *arena, const struct gate *gate, const struct action *action,
                         struct gate_decision *decision)
{
    const struct rule *rule = decision->rules.strictest;
    if (rule && rule->decision == RULE_FORBIDDEN)
        tighten(decision, RESPONSE_DENY, cite(arena, rule, "forbids it"));
    else if (rule && rule->decision == RULE_PROMPT)
        want_approval(arena, gate, CATEGORY_RULES, cite(arena, rule, "needs approval for it"),
                      decision);
    else if (decision->rules.is_allowed || action->kind == ACTION_READ)
        tighten(decision, RESPONSE_RUN, rule ? cite(arena, rule, "allows it") : "it only reads");
    else if (gate->policy == APPROVAL_UNTRUSTED)
        tighten(decision, RESPONSE_ASK,
                "it is not known to be safe, and the approval policy is \"untrusted\"");
    else
        tighten(decision, RESPONSE_RUN, "it stays inside the sandbox");
    if (action->caller_asks)
        want_approval(arena, gate, action->category,
                      action->why ? action->why : "approval was requested", decision);
}

static void apply_approval_mode(struct arena *arena, const struct gate *gate,
                                const struct action *action, struct gate_decision *decision)
{
    if (gate->mode == APPROVAL_MODE_YOLO && decision->response == RESPONSE_ASK)
        *decision =
            (struct gate_decision){RESPONSE_RUN, "it is approved automatically", decision->rules};
    if (action->kind == ACTION_READ)
        return;
    if (gate->mode == APPROVAL_MODE_PLAN)
        tighten(decision, RESPONSE_DENY,
                "the approval mode is \"plan\", which only reads; describe the step instead");
    else if (gate->mode == APPROVAL_MODE_ASK ||
             (gate->mode == APPROVAL_MODE_AUTO_EDIT && action->kind != ACTION_WRITE))
        want_approval(arena, gate, CATEGORY_SANDBOX,
                      "the approval mode asks before this kind of action", decision);
}

const char *gate_advice(const struct evaluator *evaluator, const struct access *access,
                        unsigned right)
{
    if (access->is_beyond_grants && access->remark)
        return text_concat(evaluator->host->arena, "use another path, since ", access->remark);
    const char *flag = evaluator_flag(evaluator, access, right),
               *caution = evaluator_caution(evaluator, access, right);
    return caution ? text_format(evaluator->host->arena, "%s (caution: %s)", flag, caution) : flag;
}

/* Why the private view would keep a command from a file that the grants allow, or NULL. Only the
 * file counts, and not the way to it, which the caller takes on the host. */
static const char *refusal_in_private_view(const struct evaluator *evaluator,
                                           const struct access *granted, unsigned right)
{
    struct access file = {.allowed = true, .real = granted->real, .kind = granted->kind};
    const char *remark = evaluate_in_private_view(evaluator, &file, right).remark;
    return remark && (evaluator->decoded->blob.needs & BLOB_NEEDS_USER_NAMESPACE ||
                      !namespaces_problem(evaluator->host))
               ? remark
               : NULL;
}

/* A place in a granted tree that a command could not read, or NULL. */
static const char *hidden_place_in(const struct evaluator *evaluator, const char *tree)
{
    LIST_EACH (hole, &evaluator->holes)
        if (hole->exists && hole->item->record.kind == BLOB_HIDE && path_within(tree, hole->real))
            return hole->real;
    for (const char *const *fresh = private_fresh_directories; *fresh; fresh++) {
        if (!path_within(tree, *fresh))
            continue;
        struct access access = evaluate_path(evaluator, *fresh, BLOB_READ);
        if (access.allowed && refusal_in_private_view(evaluator, &access, BLOB_READ))
            return *fresh;
    }
    return NULL;
}

static struct access ask_sandbox(const struct evaluator *evaluator, const struct action *action)
{
    if (action->kind == ACTION_CONNECT)
        return evaluate_connection(evaluator, action->subject, action->port);
    unsigned right = action->kind == ACTION_READ ? BLOB_READ : BLOB_WRITE;
    struct access result = evaluate_path(evaluator, action->subject, right);
    /* The caller acts on the host's file. */
    if (result.allowed && !evaluator_answers_for_host(evaluator, action->subject, &result))
        return (struct access){
            .flag = "do it with a command, since in the bubble that path names another file"};
    /* The caller would be the one to read it, and the process there is the caller's own. */
    if (path_within("/proc", result.real))
        return (struct access){
            .flag = "do it with a command, since no grant opens /proc to the agent's own process"};
    const char *refusal =
        result.allowed ? refusal_in_private_view(evaluator, &result, right) : NULL;
    if (refusal)
        return (struct access){.flag = text_concat(evaluator->host->arena,
                                                   "do it by hand, since in the private view ",
                                                   refusal)};
    /* A mount cannot cover a missing path, but an answer can. */
    const struct bound_hole *missing =
        result.allowed ? evaluator_hole_at(evaluator, result.real, right) : NULL;
    if (missing && right == BLOB_WRITE)
        result = (struct access){.in_hole = true, .real = result.real, .decider = missing->item};
    const char *hidden =
        result.allowed && action->whole_tree ? hidden_place_in(evaluator, result.real) : NULL;
    if (hidden)
        return (struct access){.flag = text_format(evaluator->host->arena,
                                                   "search a narrower path, since %s is hidden",
                                                   hidden)};
    result.flag = result.allowed ? NULL : gate_advice(evaluator, &result, right);
    return result;
}

static const char *writable_places(const struct evaluator *evaluator)
{
    enum { MOST_NAMED = 4 };
    struct arena *arena = evaluator->host->arena;
    text_list places = {0};
    bool has_fresh_temp = evaluator->decoded->blob.counts[BLOB_FRESH_TEMP] != 0;
    /* The workspace and $TMP come first, before the tools' caches. */
    for (int is_first = 1; is_first >= 0; is_first--) {
        LIST_EACH (rule, &evaluator->rules) {
            const struct blob_record *record = &rule->item->record;
            if (record->flags & BLOB_WRITE && !record->value && rule->kind == HOST_DIRECTORY &&
                rule->state <= RULE_CREATED && !place_is_device(item_place(rule->item)) &&
                places.count < MOST_NAMED &&
                is_first == (record->root == BLOB_ROOT_WORKSPACE || record->root == BLOB_ROOT_TEMP))
                LIST_PUSH(arena, &places,
                          has_fresh_temp && record->root == BLOB_ROOT_TEMP
                              ? "a command's own $TMPDIR"
                              : rule->path);
        }
    }
    return places.count ? text_concat(arena, "you may write in ", text_join(arena, &places, ", "))
                        : "no directory can be written";
}

const char *gate_explain_denial(const struct evaluator *evaluator, unsigned right,
                                const char *subject, const char *flag)
{
    struct arena *arena = evaluator->host->arena;
    const char *verb = right == BLOB_READ      ? "reading"
                       : right == BLOB_WRITE   ? "writing"
                       : right == BLOB_EXECUTE ? "running"
                                               : "connecting to";
    return text_format(
        arena,
        "the sandbox does not allow %s %s, and no approval can change that; %s%sthe user could: %s",
        verb, subject, right == BLOB_WRITE ? writable_places(evaluator) : "",
        right == BLOB_WRITE ? "; or " : "", flag);
}

/* A command is held in by the kernel. Anything else the caller does itself, on our word. */
static void apply_sandbox(struct host *host, const struct gate *gate, const struct action *action,
                          struct gate_decision *decision)
{
    static const unsigned rights[] = {
        [ACTION_READ] = BLOB_READ, [ACTION_WRITE] = BLOB_WRITE, [ACTION_CONNECT] = 0};
    struct evaluator evaluator;
    if (!gate_bind(host, gate, &evaluator)) {
        tighten(decision, RESPONSE_DENY, "the workspace is gone");
        return;
    }
    struct access result = ask_sandbox(&evaluator, action);
    if (!result.allowed)
        tighten(
            decision, RESPONSE_DENY,
            gate_explain_denial(&evaluator, rights[action->kind], action->subject, result.flag));
}

/* To a caller, 127.1 and 0x7f000001 are addresses. The list of hosts and the rules would take them
 * for names. */
static bool is_disguised_address(const char *host)
{
    const char *last = strrchr(host, '.') ? strrchr(host, '.') + 1 : host;
    bool is_hex = text_starts_with(last, "0x");
    const char *digits = is_hex ? last + 2 : last;
    return !digits[strspn(digits, is_hex ? "0123456789abcdef" : "0123456789")] &&
           !hosts_parse_address(host, &(struct ip_address){0});
}

struct gate_decision gate_decide(struct host *host, const struct gate *gate,
                                 const struct action *action)
{
    struct gate_decision decision = {0};
    if (action->kind == ACTION_EXEC)
        decision.rules = match_command(host, &gate->rules, gate->search_path, &action->command);
    else if (action->kind == ACTION_CONNECT)
        decision.rules =
            match_connection(host->arena, &gate->rules, action->subject, action->detail);
    if (action->kind == ACTION_CONNECT && is_disguised_address(action->subject))
        tighten(&decision, RESPONSE_DENY, "write the address in its usual form, as in 192.0.2.1");
    if (action->kind != ACTION_EXEC && action->kind != ACTION_OTHER)
        apply_sandbox(host, gate, action, &decision);
    apply_policy(host->arena, gate, action, &decision);
    apply_approval_mode(host->arena, gate, action, &decision);
    return decision;
}
