#include "tests/fuzz/gate_stream_targets.h"

#include "compiler/bulle/gate/claude.h"
#include "compiler/bulle/gate/server.h"
#include "compiler/cli/program.h"
#include "tests/fuzz/home.h"

#include <fcntl.h>
#include <unistd.h>

enum { LONGEST_LINE = 4 << 20 };

/* Returns a copy of the descriptor as it was. */
static int redirect(int descriptor, const char *path, int flags)
{
    int before = dup(descriptor), file = open(path, flags);
    require(before >= 0 && file >= 0 && dup2(file, descriptor) >= 0 && close(file) == 0);
    return before;
}

static void restore(int descriptor, int before)
{
    require(dup2(before, descriptor) >= 0 && close(before) == 0);
}

/* Runs a form of the gate on this input, and returns its output. */
static const char *converse(struct host *host, command_handler *form, const struct source *input,
                            int *status)
{
    struct command_line line =
        home_command_line(host->report, TEXTS("gate", "tool,offline", "-a", "untrusted"));
    const char *path = home_write(host, "output", "", 0);
    int directory = open(".", O_RDONLY),
        own_input =
            redirect(STDIN_FILENO, home_write(host, "input", input->text, input->size), O_RDONLY),
        own_output = redirect(STDOUT_FILENO, path, O_WRONLY);
    struct source output;
    *status = form(host, &line);
    restore(STDIN_FILENO, own_input);
    restore(STDOUT_FILENO, own_output);
    require(fchdir(directory) == 0 && close(directory) == 0);
    require(!host_read(host, path, HOST_LARGEST_TEXT, &output));
    return output.text;
}

static struct source with_long_gap(struct arena *arena, struct source start)
{
    enum { GAP = LONGEST_LINE - 32 };
    size_t whole_size = start.size;
    struct source end = cut_at_form_feed(arena, &start);
    if (start.size == whole_size)
        return start;
    char *text = arena_allocate(arena, start.size + GAP + end.size + 1, 1);
    memcpy(text, start.text, start.size);
    memset(text + start.size, ' ', GAP);
    memcpy(text + start.size + GAP, end.text, end.size);
    return (struct source){.text = text, .size = start.size + GAP + end.size};
}

/* Returns whether the reply is no error. */
static bool check_reply(const char *line, size_t size, const char *text)
{
    json_t *request =
               size <= LONGEST_LINE ? json_loadb(line, size, JSON_REJECT_DUPLICATES, NULL) : NULL,
           *reply = json_loads(text, JSON_ALLOW_NUL, NULL), *id = json_object_get(request, "id");
    bool is_error = json_object_get(reply, "error");
    require(json_equal(json_object_get(reply, "id"), id ? id : json_null()));
    require(is_error ||
            (request && (json_object_get(reply, "action") || json_object_get(reply, "cancelled"))));
    json_decref(request);
    json_decref(reply);
    return !is_error;
}

/* Each line that is not empty gets one reply, in order. */
bool fuzz_served_lines(struct report *report, const struct source *source)
{
    struct host host = home_host(report);
    /* Without these, no command of the fuzzer's can start. */
    for (const char *const *name = TEXTS("bulle-exec", "bulle-supervisor"); *name; name++)
        require(access(host_sibling(&host, *name), F_OK) < 0);
    int status;
    struct source input = with_long_gap(report->arena, *source);
    text_list replies =
        text_split(report->arena, converse(&host, gate_serve, &input, &status), '\n');
    size_t count = 0;
    bool is_all_taken = true;
    for (const char *line = input.text, *last = line + input.size, *end; line < last;
         line = end + 1) {
        end = memchr(line, '\n', (size_t)(last - line));
        end = end ? end : last;
        if (end == line || (end == line + 1 && *line == '\r'))
            continue;
        require(count < replies.count);
        is_all_taken &= check_reply(line, (size_t)(end - line), replies.items[count++]);
    }
    require(!status && !report->errors && count + 1 == replies.count);
    return is_all_taken;
}

/* The sandbox changes only when a proposal is approved. */
static bool obey(struct server *server, struct arena *arena, const char *line)
{
    struct report report = report_start(arena, "bulle");
    struct host host = home_host(&report);
    const char *before = text_duplicate(arena, server->current->gate.digest),
               *proposed =
                   server->proposed ? text_duplicate(arena, server->proposed->gate.digest) : before;
    json_t *reply = server_control(server, &host, line);
    require(text_equal(server->current->gate.digest, before) ||
            (text_starts_with(line, "/approve ") &&
             text_equal(server->current->gate.digest, proposed)));
    require(reply || report.text.size);
    json_decref(reply);
    return reply;
}

bool fuzz_control_lines(struct report *report, const struct source *source)
{
    enum { MOST_LINES = 8 };
    struct host host = home_host(report);
    struct command_line line = home_command_line(report, TEXTS("gate", "tool,offline"));
    struct server server = {.lasting = &host, .command_line = &line, .directory = host.directory};
    text_list lines = text_split(report->arena, source->text, '\n');
    bool is_all_taken = true;
    require((server.current = server_compile(&server, &host, &(text_list){0})));
    /* A request's text is UTF-8 by the time that it gets here. */
    json_t *text = json_string(source->text);
    for (size_t i = 0; text && i < lines.count && i < MOST_LINES; i++)
        is_all_taken &= !*lines.items[i] || obey(&server, report->arena, lines.items[i]);
    server_discard(server.current);
    server_discard(server.proposed);
    json_decref(text);
    return text && is_all_taken;
}

/* A command is denied or confined. */
static void check_answer(const struct source *input, const char *text)
{
    json_t *event = json_loadb(input->text, input->size, 0, NULL),
           *answer = json_loads(text, 0, NULL),
           *output = json_object_get(answer, "hookSpecificOutput");
    const char *decision = json_field(output, "permissionDecision"),
               *command = json_field(json_object_get(output, "updatedInput"), "command");
    require(json_is_object(answer));
    if (text_is_among(json_field(event, "tool_name"), TEXTS("Bash", "Monitor")) &&
        json_object_get(json_object_get(event, "tool_input"), "command"))
        require((decision && text_equal(decision, "deny")) ||
                (command && strstr(command, "/bulle gate --confine=claude-code ")));
    json_decref(event);
    json_decref(answer);
}

/* Claude Code runs the tool after any status but 2, so anything but an answer must have that. */
bool fuzz_hook_input(struct report *report, const struct source *source)
{
    struct host host = home_host(report);
    int status;
    const char *output = converse(&host, claude_hook_answer, source, &status);
    if (status)
        require(status == 2 && !*output);
    else
        check_answer(source, output);
    return explained(report, !status);
}
