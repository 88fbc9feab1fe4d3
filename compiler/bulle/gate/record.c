/* Actions and decisions as a person and a program see them. */
#include "compiler/audit/dump.h"
#include "compiler/bulle/gate/gate.h"
#include "compiler/bulle/show/summary.h"

const char *gate_kind_name(enum action_kind kind)
{
    static const char *const kinds[] = {"exec", "read", "edit", "network"};
    return kinds[kind];
}

static json_t *match_json(struct arena *arena, const struct match *match)
{
    const struct rule *rule = match->rule;
    json_t *body = rule->pattern
                       ? json_pack("{s:o}", "matchedPrefix", json_texts(arena, &match->prefix))
                       : json_pack("{s:s, s:s}", "host", rule->host, "protocol", rule->protocol);
    json_object_set_new(body, "decision", json_string(rule_decision_name(rule->decision)));
    if (rule->justification)
        json_object_set_new(body, "justification", json_text(arena, rule->justification));
    return json_pack("{s:o}", rule->pattern ? "prefixRuleMatch" : "networkRuleMatch", body);
}

json_t *gate_decision_json(struct arena *arena, const struct gate_decision *decision)
{
    static const char *const responses[] = {"run", "ask", "deny"};
    json_t *matches = json_array();
    LIST_EACH (match, &decision->rules.matches)
        json_array_append_new(matches, match_json(arena, match));
    json_t *json =
        json_pack("{s:i, s:s, s:o, s:o}", "schema", 1, "action", responses[decision->response],
                  "reason", json_text(arena, decision->reason), "matchedRules", matches);
    if (decision->rules.strictest)
        json_object_set_new(json, "decision",
                            json_string(rule_decision_name(decision->rules.strictest->decision)));
    return json;
}

const char *gate_prompt(struct arena *arena, const struct gate *gate, const struct action *action)
{
    static const char *const wishes[] = {"run a shell command", "read a file", "edit a file",
                                         "connect to a host", "do something that needs approval"};
    static const char *const labels[] = {"Command:", "File:", "File:", "Host:", "Request:"};
    const struct policy *policy = &gate->compilation.policy;
    struct buffer text = {.arena = arena};
    buffer_format(&text, "The agent would like to %s\n\n", wishes[action->kind]);
    buffer_add_line(&text, "%-10s %s", labels[action->kind],
                    action->kind == ACTION_EXEC ? text_shell_line(arena, &action->command)
                                                : action->subject);
    if (action->kind == ACTION_EXEC)
        buffer_add_line(&text, "Directory: %s",
                        action->directory ? action->directory : gate->workspace);
    buffer_add_line(&text, "Sandbox:   %s",
                    gate->blob_file ? gate->blob_file
                    : policy->mode  ? policy_mode_name(policy)
                                    : policy->profiles);
    if (action->kind == ACTION_WRITE && action->detail)
        buffer_add_line(&text, "Change:    %s", action->detail);
    buffer_add_text(&text, "\n[y] yes   [n] no   [a] always for this session   [p] show policy\n");
    return text.bytes;
}

const char *gate_policy_text(struct host *host, const struct gate *gate)
{
    struct summary summary = {.text.arena = host->arena};
    if (gate->blob_file) {
        dump_text(&summary.text, &gate->decoded);
    } else {
        summary = summary_start(host, &gate->compilation);
        summary_add_intent(&summary);
    }
    buffer_add_line(&summary.text, "  approval policy: %s", gate_policy_name(gate));
    return summary.text.bytes;
}
