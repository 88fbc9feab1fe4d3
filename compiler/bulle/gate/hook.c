/* Claude Code's PreToolUse hook. It lets the tool run after any failure but exit status 2, so every
 * way out of here that is not an answer has that status. */
#include "compiler/bulle/gate/gate.h"
#include "compiler/host/write.h"
#include "grammar/address/address.h"

#include <signal.h>
#include <unistd.h>

enum { BLOCKING = 2, LARGEST_INPUT = 64 << 20 };

struct hook {
    struct host *host;
    const struct command_line *command_line;
    struct gate gate;
    const char *tool, *directory;
    json_t *input;
};

static void block(void)
{
    _exit(BLOCKING);
}

static void block_on_signal(int number)
{
    (void)number;
    block();
}

static void block_on_every_failure(struct arena *arena)
{
    static const int signals[] = {SIGABRT, SIGBUS,  SIGFPE, SIGHUP,  SIGILL,  SIGINT,  SIGPIPE,
                                  SIGQUIT, SIGSEGV, SIGSYS, SIGTERM, SIGTRAP, SIGXCPU, SIGXFSZ};
    static char stack[64 * 1024];
    arena->exhausted = block;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i],
                  &(struct sigaction){.sa_handler = block_on_signal, .sa_flags = SA_ONSTACK}, NULL);
}

static const char *absolute(const struct hook *hook, const char *path)
{
    return path_join(hook->host->arena, hook->directory, host_expand_home(hook->host, path));
}

/* A pattern can lead out of the directory that is searched. */
static const char *search_root(const struct hook *hook)
{
    struct arena *arena = hook->host->arena;
    const char *path = json_field(hook->input, "path"),
               *pattern =
                   text_equal(hook->tool, "Glob") ? json_field(hook->input, "pattern") : NULL;
    path = absolute(hook, path ? path : "");
    if (!pattern)
        return path;
    size_t fixed = strcspn(pattern, "*?[{");
    if (strstr(pattern + fixed, "..") || (strchr(pattern, '{') && strstr(pattern, ",/")) ||
        text_starts_with(pattern, "{/"))
        return "/";
    return path_join(arena, path, path_parent(arena, text_copy(arena, pattern, fixed)));
}

static bool describe_fetch(const struct hook *hook, struct action *action)
{
    struct arena *arena = hook->host->arena;
    const char *url = json_field(hook->input, "url"), *rest = url ? strstr(url, "://") : NULL;
    struct address address;
    if (!rest || !address_parse(arena, text_until(arena, rest + 3, "/?#"), &address) ||
        address.wildcard)
        return false;
    *action = (struct action){ACTION_CONNECT, .subject = address.host,
                              .detail = text_copy(arena, url, (size_t)(rest - url))};
    action->port = address.port ? address.port : text_equal(action->detail, "http") ? 80 : 443;
    return true;
}

/* False if the input lacks what the tool needs. */
static bool describe(const struct hook *hook, struct action *action)
{
    const char *command = json_field(hook->input, "command"),
               *path = json_field(hook->input,
                                  text_is_among(hook->tool, TEXTS("NotebookEdit", "NotebookRead"))
                                      ? "notebook_path"
                                      : "file_path");
    /* Any other tool runs outside the sandbox, where only the person can vouch for it. */
    *action = (struct action){ACTION_OTHER, .subject = hook->tool, .caller_asks = true,
                              .category = text_starts_with(hook->tool, "mcp__") ? CATEGORY_MCP
                                          : text_equal(hook->tool, "Skill")     ? CATEGORY_SKILL
                                                                            : CATEGORY_PERMISSIONS};
    if (text_equal(hook->tool, "Bash")) {
        const char *words[] = {"bash", "-c", command};
        *action = (struct action){
            ACTION_EXEC, .directory = hook->directory,
            .caller_asks = json_is_true(json_object_get(hook->input, "dangerouslyDisableSandbox"))};
        for (size_t i = 0; i < COUNT_OF(words); i++)
            LIST_PUSH(hook->host->arena, &action->command, words[i]);
        return command != NULL;
    }
    if (text_is_among(hook->tool, TEXTS("Read", "NotebookRead", "Write", "Edit", "MultiEdit",
                                        "NotebookEdit"))) {
        *action = (struct action){
            text_is_among(hook->tool, TEXTS("Read", "NotebookRead")) ? ACTION_READ : ACTION_WRITE,
            .subject = path ? absolute(hook, path) : NULL};
        return path && *path;
    }
    if (text_is_among(hook->tool, TEXTS("Glob", "Grep", "LS")))
        *action = (struct action){ACTION_READ, .subject = search_root(hook),
                                  .whole_tree = text_equal(hook->tool, "Grep")};
    return !text_equal(hook->tool, "WebFetch") || describe_fetch(hook, action);
}

/* The tool may drop "link/.." as text, where the kernel would follow the link. */
static bool is_ambiguous(struct host *host, const char *path)
{
    const char *plain = path_tidy(host->arena, path);
    return !text_equal(host_walk(host, "/", plain).real, host_walk(host, "/", path).real);
}

static bool is_policy_flag(const struct flag *flag)
{
    return flag->option->commands & FOR(RUN) && flag->option->key != SETTING_PROFILE;
}

static const char *sandboxed_command(const struct hook *hook, const char *script)
{
    struct arena *arena = hook->host->arena;
    const char *workspace = hook->gate.compilation.resolution.workspace;
    bool elsewhere = !text_equal(host_walk(hook->host, "/", hook->directory).real, workspace);
    text_list words = {0};
    LIST_PUSH(arena, &words, host_sibling(hook->host, "bulle"));
    LIST_PUSH(arena, &words,
              text_concat(arena, "--profile=", hook->gate.compilation.policy.profiles));
    LIST_EACH (flag, &hook->command_line->flags)
        if (is_policy_flag(flag))
            LIST_PUSH(arena, &words, text_format(arena, "%s=%s", flag->option->name, flag->value));
    if (elsewhere)
        script = text_format(arena, "cd %s && eval %s", text_shell_quote(arena, hook->directory),
                             text_shell_quote(arena, script));
    const char *rest[] = {workspace, "--", "bash", "-c", script};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        LIST_PUSH(arena, &words, rest[i]);
    /* Relative paths in the flags start where ours do. */
    const char *start = host_absolute(hook->host, ""), *line = text_shell_line(arena, &words);
    return text_equal(start, hook->directory)
               ? line
               : text_format(arena, "(cd %s && exec %s)", text_shell_quote(arena, start), line);
}

static bool answer(struct hook *hook, const struct action *action)
{
    static const char *const decisions[] = {"allow", "ask", "deny"};
    struct arena *arena = hook->host->arena;
    struct gate_decision decision = gate_decide(hook->host, &hook->gate, action);
    if (!gate_log(hook->host, &hook->gate, action, &decision))
        return false;
    json_t *output =
        json_pack("{s:s, s:s, s:o}", "hookEventName", "PreToolUse", "permissionDecision",
                  decisions[decision.response], "permissionDecisionReason",
                  json_text(arena, text_concat(arena, "bulle: ", decision.reason)));
    bool rewrites = action->kind == ACTION_EXEC && decision.response != RESPONSE_DENY;
    if (rewrites &&
        (json_object_set_new(hook->input, "command",
                             json_string(sandboxed_command(hook, action->command.items[2]))) < 0 ||
         json_object_set(output, "updatedInput", hook->input) < 0)) {
        json_decref(output);
        return report_error(hook->host->report, NOWHERE,
                            "cannot rewrite the command: a path is not UTF-8");
    }
    return json_print(hook->host, json_pack("{s:o}", "hookSpecificOutput", output));
}

/* The hook's own options are written into each command, which the model sees. */
static bool refuse_secret_values(struct host *host, const struct layer *layer)
{
    LIST_EACH (setting, &layer->settings)
        if (setting->key == SETTING_ENV && strchr(setting->value, '=') &&
            policy_is_secret_name(setting->value))
            return report_error(
                host->report, NOWHERE,
                "a secret's value would be written into each command; pass its name alone: %s",
                text_until(host->arena, setting->value, "="));
    return true;
}

/* The project's directory is preferred to the current one, which the agent may have moved. */
static bool open_gate(struct hook *hook)
{
    struct host *host = hook->host;
    const char *project = host_variable(host, "CLAUDE_PROJECT_DIR");
    if (chdir(project ? project : hook->directory) < 0 || !host_sibling(host, "bulle"))
        return report_error(host->report, NOWHERE, "cannot enter %s",
                            project ? project : hook->directory);
    host->directory = NULL;
    if (!gate_open(host, hook->command_line, true, &hook->gate))
        return false;
    const struct policy_request *request = hook->gate.compilation.policy.request;
    return refuse_secret_values(host, request->flags) &&
           refuse_secret_values(host, request->overrides);
}

static bool handle(struct hook *hook, const json_t *event)
{
    struct action action;
    const char *name = json_field(event, "hook_event_name");
    hook->tool = json_field(event, "tool_name");
    hook->directory = json_field(event, "cwd");
    hook->input = json_object_get(event, "tool_input");
    if (!hook->tool || !hook->directory || *hook->directory != '/' ||
        !json_is_object(hook->input) || (name && !text_equal(name, "PreToolUse")))
        return report_error(hook->host->report, NOWHERE,
                            "expected a PreToolUse event with tool_name, tool_input and cwd");
    /* These act only inside Claude Code, so its own handling of them is left alone. */
    if (text_is_among(hook->tool,
                      TEXTS("Agent", "AskUserQuestion", "BashOutput", "EnterPlanMode",
                            "ExitPlanMode", "KillShell", "Task", "TaskOutput", "TodoWrite")))
        return write_file(hook->host, "-", "{}\n", 3);
    if (!describe(hook, &action))
        return report_error(hook->host->report, NOWHERE, "the input for %s is not as expected",
                            hook->tool);
    if ((action.kind == ACTION_READ || action.kind == ACTION_WRITE) &&
        is_ambiguous(hook->host, action.subject))
        return report_error(hook->host->report, NOWHERE,
                            "%s could mean two files; write it without \"..\"", action.subject);
    return open_gate(hook) && answer(hook, &action);
}

int gate_hook(struct host *host, struct command_line *command_line)
{
    struct hook hook = {.host = host, .command_line = command_line};
    struct source source = {0};
    json_error_t problem = {.text = "it cannot be read"};
    block_on_every_failure(host->arena);
    json_t *event = host_read_descriptor(host, STDIN_FILENO, LARGEST_INPUT, &source)
                        ? NULL
                        : json_loadb(source.text, source.size, JSON_REJECT_DUPLICATES, &problem);
    bool answered = event ? handle(&hook, event)
                          : report_error(host->report, NOWHERE, "the hook's input is not JSON: %s",
                                         problem.text);
    json_decref(event);
    return answered && !host->report->status ? 0 : BLOCKING;
}
