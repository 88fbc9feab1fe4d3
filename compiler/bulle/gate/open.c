/* Compiles the gate's policy, and reads its settings and rules. */
#include "compiler/bulle/gate/claude.h"
#include "compiler/bulle/spawn/shipped.h"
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
               *workspace = gate->workspace;
    bool valid = command_line_has(line, OPTION_IGNORE_RULES) ||
                 ((!configuration ||
                   rulebook_add_directory(host, &gate->rules,
                                          path_join(host->arena, configuration, "rules"), false)) &&
                  (!workspace || rulebook_add_directory(
                                     host, &gate->rules,
                                     path_join(host->arena, workspace, GATE_PROJECT_RULES), true)));
    text_list files = command_line_values(host->arena, line, OPTION_RULES);
    LIST_EACH (file, &files)
        valid = valid && rulebook_add_file(host, &gate->rules, *file, false);
    return valid;
}

static const char *search_path(struct host *host, const struct gate *gate)
{
    const struct compilation *compilation = &gate->compilation;
    struct blob_record decider;
    const char *path = host_variable(host, "PATH");
    bool is_named = names_decide(&gate->decoded.blob, "PATH", &decider) >= 0,
         is_set = is_named && decider.kind == BLOB_ENV_SET;
    if (is_set && gate->blob_file)
        return strchr(decider.data, '=') + 1;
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
}

/* The holes are left out, since looking for them may mean searching the whole tree. */
static bool find_workspace(struct host *host, const char *given, struct gate *gate)
{
    struct evaluator evaluator;
    struct decoded without_holes = gate->decoded;
    without_holes.sections[BLOB_HOLES] = (item_list){0};
    if (!evaluator_bind(host, &without_holes, given, &evaluator))
        return false;
    gate->workspace = evaluator.roots.real[BLOB_ROOT_WORKSPACE];
    return gate->workspace || report_error(host->report, NOWHERE, "the workspace is gone");
}

/* The projects around a worktree say nothing about a workspace that was named elsewhere. */
static void set_workspace(struct host *host, struct policy_request *request, const char *workspace,
                          const struct gate *gate)
{
    bool is_in_projects =
        gate->projects.count &&
        path_within(gate->projects.items[0],
                    host_follow(host, workspace ? host_expand_home(host, workspace) : "").real);
    request->workspace = workspace;
    request->projects = is_in_projects ? gate->projects : (text_list){0};
}

/* Beside a blob, the profiles and the configuration still say when to ask. */
static bool open_blob(struct host *host, const struct command_line *line,
                      struct policy_request *request, struct gate *gate)
{
    const char *named = command_line_value(line, OPTION_DIRECTORY);
    const char *workspace = named ? named : gate->workspace;
    if (!shipped_load(host, line, workspace, &gate->decoded) ||
        !find_workspace(host, workspace, gate))
        return false;
    set_workspace(host, request, gate->workspace, gate);
    if (!compile_merge(host, request, &gate->compilation.policy))
        return false;
    gate->compilation.policy.mode = MODE_NONE;
    return true;
}

static bool compile_gate(struct host *host, const struct policy_request *request, struct gate *gate)
{
    if (!compile(host, request, &gate->compilation))
        return false;
    decoded_from_blob(host->arena, "the policy", &gate->compilation.blob, &gate->decoded);
    gate->workspace = gate->compilation.resolution.workspace;
    return true;
}

static struct policy_request *make_request(struct host *host, const struct command_line *line,
                                           struct gate *gate)
{
    gate->log = command_line_value(line, OPTION_LOG);
    gate->blob_file = command_line_value(line, OPTION_BLOB);
    if (command_line_value(line, OPTION_YOLO))
        report_error(host->report, NOWHERE,
                     "--yolo has two meanings; say --auto-approve to skip the prompts, or "
                     "--dangerously-bypass-approvals-and-sandbox to skip the sandbox too");
    else if (command_line_value(line, OPTION_DIRECTORY) && !gate->blob_file)
        report_error(host->report, NOWHERE,
                     "-C goes with --blob; name the workspace after the profiles");
    else
        return command_line_request(
            host, line, (struct blob_use){.command_is_optional = true, .keeps_provenance = true});
    return NULL;
}

bool gate_open(struct host *host, const struct command_line *line, bool can_ask, struct gate *gate)
{
    struct policy_request *request = make_request(host, line, gate);
    if (!request)
        return false;
    set_workspace(host, request, request->workspace ? request->workspace : gate->workspace, gate);
    /* A command that will not be run needs no search for its libraries. */
    if (command_line_has(line, OPTION_CHECK) && line->words.count && **line->words.items != '-')
        request->command = (text_list){0};
    add_rules_as_inputs(host, line, request);
    if (!(gate->blob_file ? open_blob(host, line, request, gate)
                          : compile_gate(host, request, gate)))
        return false;
    /* Reads and edits are judged by the policy with no launch. */
    struct spawn spawn = gate_spawn(host->arena, gate, line);
    if (!machine_ceiling_admits(host, &spawn))
        return false;
    gate->given_paths = spawn_absolute_paths(host, &spawn);
    sha256_hex(gate->decoded.blob.bytes, gate->decoded.blob.size, gate->digest);
    gate->search_path = search_path(host, gate);
    return read_settings(host->report, line, can_ask, gate) && read_rules(host, line, gate);
}

bool gate_check(struct host *host, const struct command_line *line)
{
    struct gate gate = {0};
    return compile_merge(host, make_request(host, line, &gate), &gate.compilation.policy) &&
           claude_line_refuse_secrets(host, gate.compilation.policy.request) &&
           (!gate.blob_file ||
            shipped_load(host, line, command_line_value(line, OPTION_DIRECTORY), &gate.decoded)) &&
           claude_refuse_bubble(host, &gate) && read_settings(host->report, line, true, &gate) &&
           read_rules(host, line, &gate);
}

bool gate_add_layer(struct host *host, struct gate *gate, const struct layer *layer)
{
    struct policy_request *request = ARENA_NEW(host->arena, struct policy_request);
    struct layer *flags = ARENA_NEW(host->arena, struct layer);
    *request = *gate->compilation.policy.request;
    *flags = *request->flags;
    /* With no room left, the list is copied before it grows. */
    flags->settings.capacity = flags->settings.count;
    LIST_EACH (setting, &layer->settings)
        LIST_PUSH(host->arena, &flags->settings, *setting);
    request->flags = flags;
    return compile_gate(host, request, gate);
}

struct spawn gate_spawn(struct arena *arena, const struct gate *gate,
                        const struct command_line *line)
{
    struct spawn spawn = spawn_for(arena, line, &gate->decoded.blob);
    spawn.workspace = gate->workspace;
    return spawn;
}
