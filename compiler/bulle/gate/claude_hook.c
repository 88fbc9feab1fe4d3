/* Claude Code's PreToolUse hook. It lets the tool run after any failure but exit status 2, so every
 * way out of here that is not an answer has that status. */
#include "compiler/bulle/gate/claude.h"
#include "compiler/host/write.h"

#include <ctype.h>
#include <signal.h>
#include <unistd.h>

enum { BLOCKING = 2, LARGEST_INPUT = 64 << 20 };
/* Claude Code also runs the tool if it gives up on the hook, which it may do after a minute. */
enum { PATIENCE_SECONDS = 50 };
/* The kernel's limit on one argument, less room for what Claude Code puts around the command. */
enum { LONGEST_COMMAND = 120 << 10 };

struct hook {
    struct host *host;
    struct command_line *line;
    struct gate gate;
    struct tool_call call;
    struct claude_command command;
    const char *permission_mode; /* NULL from a caller that has none */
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
    static const int signals[] = {SIGABRT, SIGALRM, SIGBUS,  SIGFPE,  SIGHUP,
                                  SIGILL,  SIGINT,  SIGPIPE, SIGQUIT, SIGSEGV,
                                  SIGSYS,  SIGTERM, SIGTRAP, SIGXCPU, SIGXFSZ};
    static char stack[64 * 1024];
    arena->exhausted = block;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i],
                  &(struct sigaction){.sa_handler = block_on_signal, .sa_flags = SA_ONSTACK}, NULL);
    alarm(PATIENCE_SECONDS);
}

static struct gate_decision decide(struct hook *hook, struct action *action)
{
    struct arena *arena = hook->host->arena;
    bool is_file = (action->kind == ACTION_READ || action->kind == ACTION_WRITE) &&
                   hook->gate.compilation.policy.mode < MODE_FULL_ACCESS;
    enum claude_file kind =
        is_file ? claude_file_kind(hook->host, action->subject,
                                   action->kind == ACTION_READ ? BLOB_READ : BLOB_WRITE)
                : CLAUDE_FILE_OTHER;
    const char *private =
        action->whole_tree && is_file ? claude_files_private_in(hook->host, action->subject) : NULL;
    if (hook->command.script && claude_line_is_in(arena, hook->command.script))
        return (struct gate_decision){
            RESPONSE_DENY,
            .reason = "send the command alone; the hook adds the line that confines it"};
    if (kind == CLAUDE_FILE_WORKING)
        return (struct gate_decision){RESPONSE_RUN,
                                      .reason = "it is one of Claude Code's working files"};
    if (kind == CLAUDE_FILE_SETTINGS || private)
        return (struct gate_decision){
            RESPONSE_DENY,
            .reason = text_format(
                arena, "%s holds Claude Code's own settings or login, which are out of reach; %s",
                private ? private : action->subject,
                private ? "search a narrower path" : "ask the user to do it")};
    if (kind == CLAUDE_FILE_INSTRUCTIONS) {
        action->caller_asks = true;
        action->why = text_concat(arena, action->subject,
                                  " can name commands that Claude Code runs outside the sandbox");
    }
    return gate_decide(hook->host, &hook->gate, action);
}

/* Whether every path in it is below the current directory, going by its text. */
static bool stays_here(const char *script)
{
    for (const char *slash = script; (slash = strchr(slash, '/')); slash++)
        if (slash == script || !(isalnum((unsigned char)slash[-1]) || slash[-1] == '.'))
            return false;
    return !strstr(script, "..") && !strchr(script, '~');
}

/* Without the rules that --install writes, Claude Code asks about our own line, even for ls. */
static bool draws_question(struct hook *hook)
{
    return hook->command.script && !text_equal(hook->permission_mode, "bypassPermissions") &&
           !claude_is_installed(hook->host, hook->line);
}

/* To answer "allow" would skip the questions of Claude Code's permission mode. So what the gate
 * would run gets no decision, or NULL. */
static const char *permission_for(struct hook *hook, const struct gate_decision *decision,
                                  json_t *answer)
{
    if (decision->response != RESPONSE_RUN)
        return decision->response == RESPONSE_ASK ? "ask" : "deny";
    if (!hook->permission_mode)
        return "allow";
    if (!draws_question(hook))
        return NULL;
    /* Claude Code would not have asked about one that only reads in the project. */
    if (decision->rules.is_allowed && !decision->rules.strictest &&
        stays_here(hook->command.script) && !text_equal(hook->permission_mode, "plan"))
        return "allow";
    json_object_set_new(
        answer, "systemMessage",
        json_string(
            "bulle: your allow rules cannot match confined commands until you run \"bulle gate "
            "POLICY --install claude-code\""));
    return NULL;
}

static bool rewrite(struct hook *hook, json_t *output)
{
    const char *command = claude_line_rewrite(hook->host, hook->line, &hook->command);
    if (strlen(command) > LONGEST_COMMAND)
        return report_error(hook->host->report, NOWHERE,
                            "the command is too long to confine; write it to a file, and run that");
    return (json_object_set_new(hook->call.input, "command", json_string(command)) == 0 &&
            json_object_set(output, "updatedInput", hook->call.input) == 0) ||
           report_error(hook->host->report, NOWHERE,
                        "cannot rewrite the command: a path is not UTF-8");
}

static bool answer(struct hook *hook, struct action *action)
{
    struct arena *arena = hook->host->arena;
    struct gate_decision decision = decide(hook, action);
    if (!gate_log(hook->host, &hook->gate, action, &decision, NULL))
        return false;
    json_t *output = json_pack("{s:s}", "hookEventName", "PreToolUse"),
           *whole = json_pack("{s:o}", "hookSpecificOutput", output);
    const char *permission = permission_for(hook, &decision, whole);
    if (permission)
        json_object_update_new(
            output,
            json_pack("{s:s, s:o}", "permissionDecision", permission, "permissionDecisionReason",
                      json_text(arena, text_concat(arena, "bulle: ", decision.reason))));
    if (!hook->command.script || decision.response == RESPONSE_DENY || rewrite(hook, output))
        return json_print(hook->host, whole);
    json_decref(whole);
    return false;
}

static bool handle(struct hook *hook, const json_t *event)
{
    struct host *host = hook->host;
    struct action action;
    const char *name = json_field(event, "hook_event_name"),
               *transcript = json_field(event, "transcript_path"),
               *project = host_variable(host, "CLAUDE_PROJECT_DIR");
    struct tool_call call = hook->call =
        (struct tool_call){json_field(event, "tool_name"), json_field(event, "cwd"),
                           json_object_get(event, "tool_input")};
    if (!call.tool || !call.directory || *call.directory != '/' ||
        strlen(call.directory) >= BLOB_PATH_SIZE || !json_is_object(call.input) ||
        (name && !text_equal(name, "PreToolUse")))
        return report_error(host->report, NOWHERE,
                            "expected a PreToolUse event with tool_name, tool_input and cwd");
    if (claude_tool_is_internal(&call))
        return write_file(host, "-", "{}\n", 3);
    if (!claude_tool_describe(host, &call, &action))
        return false;
    hook->permission_mode = json_field(event, "permission_mode");
    hook->command = (struct claude_command){
        host_absolute(host, project ? project : call.directory), transcript ? transcript : "",
        action.kind == ACTION_EXEC ? action.command.items[2] : NULL};
    return claude_open_gate(host, hook->line, hook->command.project, call.directory, &hook->gate) &&
           answer(hook, &action);
}

int claude_hook_answer(struct host *host, struct command_line *line)
{
    struct hook hook = {.host = host, .line = line};
    struct source source = {0};
    json_error_t problem = {.text = "it cannot be read"};
    json_t *event = host_read_descriptor(host, STDIN_FILENO, LARGEST_INPUT, &source)
                        ? NULL
                        : json_loadb(source.text, source.size, JSON_REJECT_DUPLICATES, &problem);
    bool answered = event ? handle(&hook, event)
                          : report_error(host->report, NOWHERE, "the hook's input is not JSON: %s",
                                         problem.text);
    json_decref(event);
    return answered && !host->report->status ? 0 : BLOCKING;
}

int claude_hook(struct host *host, struct command_line *line)
{
    block_on_every_failure(host->arena);
    return claude_hook_answer(host, line);
}
