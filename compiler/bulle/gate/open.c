/* Compiles the gate's policy, and reads its settings and rules. */
#include "compiler/bulle/gate/gate.h"
#include "compiler/cli/policy_request.h"
#include "stub/blob/names.h"

static const char *const policy_names[] = {"untrusted", "on-request", "granular", "never"};
static const char *const mode_names[] = {"plan", "ask", "auto-edit", "yolo"};

const char *gate_category_name(enum category category)
{
    static const char *const names[] = {"sandbox_approval", "rules", "skill_approval",
                                        "request_permissions", "mcp_elicitations"};
    return names[category];
}

const char *gate_policy_name(const struct gate *gate)
{
    return policy_names[gate->policy];
}

/* Returns the value's index among the four names, `fallback` with no setting, or -1 after an error.
 */
static int choose(struct report *report, const struct setting *setting, const char *const names[4],
                  int fallback)
{
    for (int i = 0; setting && i < 4; i++)
        if (text_equal(names[i], setting->value))
            return i;
    if (!setting)
        return fallback;
    report_error(report, setting->where, "%s cannot be \"%s\"", setting->name, setting->value);
    report_suggest(report, setting->value, &(text_list){(const char **)names, 4, 0});
    return -1;
}

static size_t rank(const struct policy *policy, const struct setting *setting)
{
    for (size_t i = policy->layers.count; setting && i--;)
        if (policy->layers.items[i] == setting->layer)
            return i + 1;
    return 0;
}

static bool read_settings(struct report *report, const struct command_line *line, bool can_ask,
                          struct gate *gate)
{
    const struct policy *policy = &gate->compilation.policy;
    const struct setting *named = policy->last[SETTING_APPROVAL_POLICY],
                         *mode = policy->last[SETTING_APPROVAL_MODE];
    const struct setting *automatic = policy->last[SETTING_AUTO_APPROVE];
    int chosen =
            choose(report, named, policy_names, can_ask ? APPROVAL_ON_REQUEST : APPROVAL_NEVER),
        mode_index = choose(report, mode, mode_names, 4);
    if (chosen < 0 || mode_index < 0)
        return false;
    gate->policy = (enum approval_policy)chosen;
    gate->mode = mode ? (enum approval_mode)(mode_index + 1) : APPROVAL_MODE_UNSET;
    if (setting_is_on(automatic) && rank(policy, automatic) >= rank(policy, mode))
        gate->mode = APPROVAL_MODE_YOLO, mode = automatic;
    /* A policy that is named later, such as -a or the reviewer profile's, is meant to ask. */
    if (gate->mode == APPROVAL_MODE_YOLO && rank(policy, named) > rank(policy, mode))
        gate->mode = APPROVAL_MODE_UNSET;
    if (command_line_bypasses_sandbox(line))
        gate->mode = APPROVAL_MODE_YOLO;
    if (gate->mode == APPROVAL_MODE_YOLO && !named)
        gate->policy = APPROVAL_ON_REQUEST;
    static const enum setting_key switches[CATEGORY_COUNT] = {
        SETTING_ASK_SANDBOX, SETTING_ASK_RULES, SETTING_ASK_SKILL, SETTING_ASK_PERMISSIONS,
        SETTING_ASK_MCP};
    for (enum category category = 0; category < CATEGORY_COUNT; category++)
        gate->categories[category] = policy_is_on(policy, switches[category]);
    if (policy->mode == MODE_FULL_ACCESS &&
        (gate->policy == APPROVAL_NEVER || gate->mode == APPROVAL_MODE_YOLO))
        report_warning(report, NOWHERE,
                       "danger-full-access with never asking leaves neither containment nor "
                       "review; use it only on a disposable machine");
    return true;
}

static bool read_rules(struct host *host, const struct command_line *line, struct gate *gate)
{
    const char *configuration = gate->compilation.policy.request->config.directory,
               *workspace = gate->compilation.resolution.workspace;
    bool valid = command_line_has(line, OPTION_IGNORE_RULES) ||
                 ((!configuration ||
                   rulebook_add_directory(host, &gate->rules,
                                          path_join(host->arena, configuration, "rules"), false)) &&
                  rulebook_add_directory(host, &gate->rules,
                                         path_join(host->arena, workspace, ".bulle/rules"), true));
    text_list files = command_line_values(host->arena, line, OPTION_RULES);
    LIST_EACH (file, &files)
        valid = valid && rulebook_add_file(host, &gate->rules, *file, false);
    return valid;
}

static const char *search_path(struct host *host, const struct compilation *compilation)
{
    struct blob_record decider;
    const char *path = host_variable(host, "PATH");
    bool is_named = names_decide(&compilation->blob, "PATH", &decider) >= 0,
         is_set = is_named && decider.kind == BLOB_ENV_SET;
    for (size_t i = 0; is_set && i < compilation->policy.environment.count; i++)
        if (text_equal(compilation->policy.environment.items[i].name, "PATH"))
            return compilation->resolution.values[i].plain ? compilation->resolution.values[i].plain
                                                           : ".";
    return path && is_named && decider.kind == BLOB_ENV_PASS ? path : "/usr/bin:/bin";
}

static void add_rules_as_inputs(struct host *host, const struct command_line *line,
                                struct policy_request *request)
{
    text_list files = command_line_values(host->arena, line, OPTION_RULES);
    LIST_EACH (file, &files)
        LIST_PUSH(host->arena, &request->inputs, (struct named_input){"the rules", *file});
    if (!request->config.directory || command_line_has(line, OPTION_IGNORE_RULES))
        return;
    const char *directory = path_join(host->arena, request->config.directory, "rules");
    text_list names = host_list(host, directory);
    LIST_PUSH(host->arena, &request->inputs, (struct named_input){"the configuration", directory});
    LIST_EACH (name, &names)
        LIST_PUSH(
            host->arena, &request->inputs,
            (struct named_input){"the configuration", path_join(host->arena, directory, *name)});
}

bool gate_open(struct host *host, const struct command_line *line, bool can_ask, struct gate *gate)
{
    *gate = (struct gate){.log = command_line_value(line, OPTION_LOG)};
    if (command_line_value(line, OPTION_YOLO))
        return report_error(host->report, NOWHERE,
                            "--yolo has two meanings; say --auto-approve to skip the prompts, or "
                            "--dangerously-bypass-approvals-and-sandbox to skip the sandbox too");
    struct policy_request *request = command_line_request(
        host, line, (struct blob_use){.command_is_optional = true, .keeps_provenance = true});
    if (!request)
        return false;
    /* A command that will not be run needs no search for its libraries. */
    if (command_line_has(line, OPTION_CHECK) && line->words.count && **line->words.items != '-')
        request->command = (text_list){0};
    add_rules_as_inputs(host, line, request);
    if (!compile(host, request, &gate->compilation))
        return false;
    decoded_from_blob(host->arena, "the policy", &gate->compilation.blob, &gate->decoded);
    gate->search_path = search_path(host, &gate->compilation);
    return read_settings(host->report, line, can_ask, gate) && read_rules(host, line, gate);
}
