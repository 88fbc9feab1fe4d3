/* What each of Claude Code's tools does, in the gate's terms. */
#include "compiler/bulle/gate/claude.h"
#include "grammar/address/address.h"

bool claude_tool_is_internal(const struct tool_call *call)
{
    const char *isolation = json_field(call->input, "isolation");
    /* A subagent's own tool calls come to the hook, unless it runs on another machine. */
    if (text_is_among(call->tool, TEXTS("Agent", "Task")))
        return !isolation || !text_equal(isolation, "remote");
    return text_is_among(
        call->tool,
        TEXTS("AskUserQuestion", "BashOutput", "CronCreate", "CronDelete", "CronList",
              "EnterPlanMode", "ExitPlanMode", "KillShell", "ListAgents", "ReadNotifications",
              "ReportFindings", "ScheduleWakeup", "StructuredOutput", "TaskCreate", "TaskGet",
              "TaskList", "TaskOutput", "TaskStop", "TaskUpdate", "TodoWrite", "ToolSearch"));
}

static const char *absolute(struct host *host, const struct tool_call *call, const char *path)
{
    return path_join(host->arena, call->directory, host_expand_home(host, path));
}

/* A pattern can lead out of the directory that is searched. */
static const char *search_root(struct host *host, const struct tool_call *call)
{
    struct arena *arena = host->arena;
    const char *path = json_field(call->input, "path"),
               *pattern =
                   text_equal(call->tool, "Glob") ? json_field(call->input, "pattern") : NULL;
    path = absolute(host, call, path ? path : "");
    if (!pattern)
        return path;
    size_t fixed = strcspn(pattern, "*?[{");
    if (strstr(pattern + fixed, "..") || (strchr(pattern, '{') && strstr(pattern, ",/")) ||
        text_starts_with(pattern, "{/"))
        return "/";
    return path_join(arena, path, path_parent(arena, text_copy(arena, pattern, fixed)));
}

static bool describe_fetch(struct host *host, const char *url, struct action *action)
{
    struct arena *arena = host->arena;
    const char *rest = url ? strstr(url, "://") : NULL;
    struct address address;
    if (!rest || !address_parse(arena, text_until(arena, rest + 3, "/?#"), &address) ||
        address.wildcard)
        return false;
    *action = (struct action){ACTION_CONNECT, .subject = address.host,
                              .detail = text_copy(arena, url, (size_t)(rest - url))};
    action->port = address.port                                         ? address.port
                   : text_is_among(action->detail, TEXTS("http", "ws")) ? 80
                                                                        : 443;
    return true;
}

static bool describe_command(struct host *host, const struct tool_call *call, struct action *action)
{
    const char *words[] = {"bash", "-c", json_field(call->input, "command")};
    *action = (struct action){
        ACTION_EXEC, .directory = call->directory,
        .caller_asks = json_is_true(json_object_get(call->input, "dangerouslyDisableSandbox"))};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        LIST_PUSH(host->arena, &action->command, words[i]);
    return words[2] != NULL;
}

static bool describe_file(struct host *host, const struct tool_call *call, struct action *action)
{
    const char *path = json_field(
        call->input, text_starts_with(call->tool, "Notebook") ? "notebook_path" : "file_path");
    *action = (struct action){text_ends_with(call->tool, "Read") ? ACTION_READ : ACTION_WRITE,
                              .subject = path ? absolute(host, call, path) : NULL};
    return path && *path;
}

/* It runs outside the sandbox, where only the person can vouch for it. */
static void describe_other(struct arena *arena, const char *tool, struct action *action)
{
    bool is_mcp = text_starts_with(tool, "mcp__");
    *action = (struct action){
        ACTION_OTHER, .subject = tool, .caller_asks = true,
        .why = text_format(arena, "the tool %s %s, so the sandbox cannot hold it", tool,
                           is_mcp ? "runs in an MCP server" : "acts from within Claude Code"),
        .category = is_mcp                      ? CATEGORY_MCP
                    : text_equal(tool, "Skill") ? CATEGORY_SKILL
                                                : CATEGORY_PERMISSIONS};
}

/* False if the input lacks what the tool needs. */
static bool describe(struct host *host, const struct tool_call *call, struct action *action)
{
    const json_t *socket = json_object_get(call->input, "ws");
    if (text_equal(call->tool, "Monitor") && socket)
        return !json_object_get(call->input, "command") &&
               describe_fetch(host, json_field(socket, "url"), action);
    if (text_is_among(call->tool, TEXTS("Bash", "Monitor")))
        return describe_command(host, call, action);
    if (text_equal(call->tool, "WebFetch"))
        return describe_fetch(host, json_field(call->input, "url"), action);
    if (text_is_among(call->tool,
                      TEXTS("Read", "NotebookRead", "Write", "Edit", "MultiEdit", "NotebookEdit")))
        return describe_file(host, call, action);
    if (text_is_among(call->tool, TEXTS("Glob", "Grep", "LS")))
        *action = (struct action){ACTION_READ, .subject = search_root(host, call),
                                  .whole_tree = text_equal(call->tool, "Grep")};
    else
        describe_other(host->arena, call->tool, action);
    return true;
}

/* The tool may drop "link/.." as text, where the kernel would follow the link. */
static bool is_ambiguous(struct host *host, const char *path)
{
    const char *plain = path_tidy(host->arena, path);
    return !text_equal(host_walk(host, "/", plain).real, host_walk(host, "/", path).real);
}

/* All that JavaScript's trim() removes. */
static bool has_space_at_an_end(const char *text)
{
    const char *const *spaces =
        TEXTS(" ", "\t", "\n", "\v", "\f", "\r", "\u00A0", "\u1680", "\u2000", "\u2001", "\u2002",
              "\u2003", "\u2004", "\u2005", "\u2006", "\u2007", "\u2008", "\u2009", "\u200A",
              "\u2028", "\u2029", "\u202F", "\u205F", "\u3000", "\uFEFF");
    for (; text && *spaces; spaces++)
        if (text_starts_with(text, *spaces) || text_ends_with(text, *spaces))
            return true;
    return false;
}

/* Claude Code trims a path, and for some tools only after it has shown it to us. */
static bool would_be_trimmed(const struct tool_call *call)
{
    for (const char *const *name = TEXTS("file_path", "notebook_path", "path"); *name; name++)
        if (has_space_at_an_end(json_field(call->input, *name)))
            return true;
    return text_equal(call->tool, "Glob") &&
           has_space_at_an_end(json_field(call->input, "pattern"));
}

bool claude_tool_describe(struct host *host, const struct tool_call *call, struct action *action)
{
    if (text_equal(call->tool, "PowerShell"))
        return report_error(host->report, NOWHERE,
                            "PowerShell's commands cannot be confined; use Bash");
    if (!describe(host, call, action))
        return report_error(host->report, NOWHERE, "the input for %s is not as expected",
                            call->tool);
    if (action->kind != ACTION_READ && action->kind != ACTION_WRITE)
        return true;
    if (would_be_trimmed(call))
        return report_error(host->report, NOWHERE,
                            "a path that starts or ends with a space could mean two files");
    if (strlen(action->subject) >= BLOB_PATH_SIZE)
        return report_error(host->report, NOWHERE, "the path is longer than 4095 bytes");
    return !is_ambiguous(host, action->subject) ||
           report_error(host->report, NOWHERE, "%s could mean two files; write it without \"..\"",
                        action->subject);
}
