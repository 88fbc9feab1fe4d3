#include "tests/fuzz/gate_targets.h"

#include "compiler/bulle/gate/claude.h"
#include "compiler/bulle/gate/server.h"
#include "grammar/shell/shell.h"
#include "tests/fuzz/home.h"

static bool is_forbidden(struct host *host, const struct rulebook *book, const char *script)
{
    const char *words[] = {"bash", "-c", script};
    struct rule_matches found =
        match_command(host, book, "/usr/bin", &(text_list){words, COUNT_OF(words), 0});
    return found.strictest && found.strictest->decision == RULE_FORBIDDEN;
}

/* A command that comes first must not hide one that is forbidden. */
bool fuzz_rule_matching(struct report *report, const struct source *source)
{
    struct host host = home_host(report);
    struct rulebook book = {0};
    struct source rules = *source, script = cut_at_form_feed(report->arena, &rules);
    const char *path = home_write(&host, "own.rules", rules.text, rules.size);
    if (!explained(report, rulebook_add_file(&host, &book, path, false)) ||
        !is_forbidden(&host, &book, script.text))
        return false;
    require(is_forbidden(&host, &book, text_concat(report->arena, "true\n", script.text)));
    return true;
}

static bool serve(struct host *host, json_t *request)
{
    struct generation generation = {.gate = *home_gate()};
    struct server server = {.lasting = host, .current = &generation};
    json_t *reply = server_reply_to(&server, host, request);
    require(!server.last_number && !server.running_count);
    json_decref(reply);
    return explained(host->report, reply);
}

/* Each becomes a question. Control lines have a target of their own. */
bool fuzz_served_request(struct report *report, const struct source *source)
{
    struct host host = home_host(report);
    json_t *request = json_loadb(source->text, source->size, JSON_REJECT_DUPLICATES, NULL);
    json_object_set_new(request, "check", json_true());
    json_object_del(request, "line");
    bool is_answered = request && serve(&host, request);
    json_decref(request);
    return is_answered;
}

/* The shell must see three literal words after ours, which give the command back. */
static void check_rewriting(struct host *host, const struct claude_command *command)
{
    struct command_line line = home_command_line(host->report, TEXTS("gate", "tool"));
    const char *first_line =
        text_until(host->arena, claude_line_rewrite(host, &line, command), "\n");
    struct shell_script script = shell_parse(host->arena, first_line);
    require(!script.malformed && script.commands.count == 3);
    const shell_command *ours = script.commands.items;
    for (size_t i = ours->count - 3; i < ours->count; i++) {
        require(!ours->items[i].dynamic);
        LIST_PUSH(host->arena, &line.words, ours->items[i].text);
    }
    struct claude_command again;
    require(claude_line_read(host, &line, &again) && text_equal(again.script, command->script) &&
            text_equal(again.project, command->project) &&
            claude_line_is_in(host->arena, first_line));
}

static bool judge_call(struct host *host, const struct tool_call *call)
{
    struct action action;
    if (claude_tool_is_internal(call))
        return true;
    if (!explained(host->report, claude_tool_describe(host, call, &action)))
        return false;
    if (action.kind == ACTION_READ || action.kind == ACTION_WRITE)
        claude_file_kind(host, action.subject, action.kind == ACTION_READ ? BLOB_READ : BLOB_WRITE);
    if (action.kind == ACTION_EXEC)
        check_rewriting(host,
                        &(struct claude_command){call->directory, "", action.command.items[2]});
    struct gate_decision decision = gate_decide(host, home_gate(), &action);
    /* The policy has no network. */
    require(decision.reason &&
            (action.kind != ACTION_CONNECT || decision.response != RESPONSE_RUN));
    return true;
}

/* Far faster than fuzz_hook_input, which compiles the policy for each event. */
bool fuzz_hook_event(struct report *report, const struct source *source)
{
    struct host host = home_host(report);
    json_t *event = json_loadb(source->text, source->size, JSON_REJECT_DUPLICATES, NULL);
    struct tool_call call = {json_field(event, "tool_name"), json_field(event, "cwd"),
                             json_object_get(event, "tool_input")};
    bool is_judged = call.tool && call.directory && *call.directory == '/' &&
                     strlen(call.directory) < BLOB_PATH_SIZE && json_is_object(call.input) &&
                     judge_call(&host, &call);
    json_decref(event);
    return is_judged;
}

/* Returns the file as it is afterwards. */
static struct source edit_settings(struct report *report, const char *option, const char *path)
{
    struct host host = home_host(report);
    struct command_line line =
        home_command_line(report, TEXTS("gate", "tool", option, "claude-code"));
    struct source after;
    claude_install(&host, &line);
    require(!host_read(&host, path, HOST_LARGEST_TEXT, &after));
    require(report->errors || claude_is_installed(&host, &line) == text_equal(option, "--install"));
    return after;
}

static json_t *settings_but_ours(const struct source *file)
{
    json_t *settings = json_loads(file->text + strcspn(file->text, "{"), JSON_ALLOW_NUL, NULL);
    static const char *const lists[][2] = {{"hooks", "PreToolUse"}, {"permissions", "allow"}};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json_object_del(json_object_get(settings, lists[i][0]), lists[i][1]);
        if (!json_object_size(json_object_get(settings, lists[i][0])))
            json_object_del(settings, lists[i][0]);
    }
    return settings ? settings : json_object();
}

static void require_same_but_ours(const struct source *one, const struct source *other)
{
    json_t *first = settings_but_ours(one), *second = settings_but_ours(other);
    require(json_equal(first, second));
    json_decref(first);
    json_decref(second);
}

/* A file that is refused stays as it was, and one that is edited loses nothing. */
bool fuzz_hook_settings(struct report *report, const struct source *source)
{
    struct host host = home_host(report);
    const char *path = home_write(&host, ".claude/settings.json", source->text, source->size);
    struct source installed = edit_settings(report, "--install", path);
    if (report->errors) {
        require(installed.size == source->size &&
                !memcmp(installed.text, source->text, source->size));
        return false;
    }
    require_same_but_ours(source, &installed);
    require(text_equal(edit_settings(report, "--install", path).text, installed.text));
    struct source uninstalled = edit_settings(report, "--uninstall", path);
    require_same_but_ours(source, &uninstalled);
    return explained(report, true);
}

bool fuzz_command_output(struct report *report, const struct source *source)
{
    struct host host = home_host(report);
    struct evaluator evaluator;
    text_list lines = text_split(report->arena, source->text, '\n');
    require(evaluator_bind(&host, &home_gate()->decoded, host.directory, &evaluator));
    claude_denials_explain(&evaluator, &lines);
    require(is_safe_to_print(report->arena, buffer_text(&report->text)));
    return strstr(buffer_text(&report->text), "--r");
}
