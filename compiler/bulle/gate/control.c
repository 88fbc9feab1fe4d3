/* The person's commands to a running gate. More access is always a new blob, shown as a diff and
 * put in force only by /approve. */
#include "compiler/audit/diff.h"
#include "compiler/bulle/gate/server.h"
#include "compiler/cli/policy_request.h"
#include "compiler/host/run.h"
#include "grammar/shell/shell.h"

void server_discard(struct generation *generation)
{
    if (!generation)
        return;
    generation->is_replaced = true;
    if (generation->command_count)
        return;
    runner_close(&generation->runner);
    arena_release(&generation->arena);
    free(generation);
}

/* A pipe would be empty the second time, and its rules silently gone. It could also be the one that
 * the requests come through. */
static bool can_read_again(struct host *host, const struct command_line *line)
{
    LIST_EACH (flag, &line->flags) {
        enum option_id id = flag->option->id;
        if (id != OPTION_RULES && id != OPTION_BLOB && id != OPTION_SIGNERS &&
            flag->option->key != SETTING_ENV_FILE)
            continue;
        if (host_follow(host, flag->value).kind != HOST_FILE)
            return report_error(host->report, NOWHERE,
                                "cannot read %s now: it is missing, or not a regular file",
                                flag->value);
    }
    return true;
}

static bool open_with_added(const struct server *server, struct generation *generation)
{
    struct command_line extra, line = *server->command_line;
    if (!command_line_parse(&generation->report, run_vector(&generation->arena, &generation->added),
                            &extra))
        return false;
    if (extra.command != COMMAND_RUN || extra.positionals.count || extra.words.count ||
        command_line_bypasses_sandbox(&extra))
        return report_error(&generation->report, NOWHERE,
                            "expected a sandbox mode, or flags that grant access");
    if (command_line_value(&extra, OPTION_WITH))
        return report_error(&generation->report, NOWHERE,
                            "--with is given when the gate starts; use --ro or --rw here");
    /* With no room left, the list is copied before it grows. */
    line.flags.capacity = line.flags.count;
    LIST_EACH (flag, &extra.flags) {
        if (!(flag->option->commands & FOR(GATE)))
            return report_error(&generation->report, NOWHERE, "%s is no option of the gate",
                                flag->option->name);
        LIST_PUSH(&generation->arena, &line.flags, *flag);
    }
    generation->added_line = extra;
    return (!server->current || (gate_check_workspace(&generation->host, &server->current->gate) &&
                                 can_read_again(&generation->host, &line))) &&
           gate_open(&generation->host, &line, true, &generation->gate);
}

struct generation *server_compile(const struct server *server, struct host *host,
                                  const text_list *added)
{
    struct generation *generation = calloc(1, sizeof *generation);
    if (!generation) {
        report_error(host->report, NOWHERE, "out of memory");
        return NULL;
    }
    generation->arena.exhausted = server->lasting->arena->exhausted;
    generation->report = report_start(&generation->arena, "bulle");
    generation->host = host_start(&generation->report, host->environment);
    /* Our working directory may have been moved since the start, and the workspace must not be. */
    generation->host.directory = server->directory;
    LIST_EACH (word, added)
        LIST_PUSH(&generation->arena, &generation->added,
                  text_duplicate(&generation->arena, *word));
    bool opened = open_with_added(server, generation);
    buffer_add_text(&host->report->text, buffer_text(&generation->report.text));
    if (opened)
        return generation;
    host->report->status = generation->report.status;
    server_discard(generation);
    return NULL;
}

static void withdraw_proposal(struct server *server)
{
    for (struct pending *slot = server->pending; slot < server->pending + SERVER_MOST_PENDING;
         slot++)
        if (!slot->request)
            slot->number = 0;
    server_discard(server->proposed);
    server->proposed = NULL;
}

/* No variable's value is logged, whatever its name, since TOML has too many ways to spell a name
 * for a secret's to be found in the text. */
static const char *without_value(struct arena *arena, const struct generation *generation,
                                 const char *word)
{
    bool overrides_set_variables =
        layer_find(generation->gate.compilation.policy.request->overrides, SETTING_ENV);
    size_t hidden = 0;
    LIST_EACH (flag, &generation->added_line.flags) {
        const char *equals = strchr(flag->value, '=');
        /* One value may end with another, so the longest counts. */
        if (equals && strlen(equals) > hidden && text_ends_with(word, flag->value) &&
            (flag->option->key == SETTING_ENV ||
             (flag->option->id == OPTION_OVERRIDE && overrides_set_variables)))
            hidden = strlen(equals);
    }
    return hidden ? text_format(arena, "%.*s (value not shown)", (int)(strlen(word) - hidden), word)
                  : word;
}

/* The options that were added, for the log. */
static const char *describe_added(struct arena *arena, const struct generation *generation)
{
    text_list words = {0};
    LIST_EACH (word, &generation->added)
        LIST_PUSH(arena, &words, without_value(arena, generation, *word));
    return text_shell_line(arena, &words);
}

static json_t *settle(struct server *server, struct host *host, bool accepted, const char *reason)
{
    struct action action = {ACTION_OTHER,
                            .subject = text_concat(host->arena, "change of sandbox: ",
                                                   describe_added(host->arena, server->proposed)),
                            .category = CATEGORY_SANDBOX};
    struct gate_decision decision = {accepted ? RESPONSE_RUN : RESPONSE_DENY, .reason = reason};
    if (!gate_log(host, &server->current->gate, &action, &decision, NULL))
        return NULL;
    if (accepted) {
        struct generation *former = server->current;
        server->current = server->proposed;
        server->proposed = former;
    }
    withdraw_proposal(server);
    return gate_decision_json(host->arena, &decision);
}

/* A reply may be logged or shown to the model. So an assignment is given by its name alone if the
 * name is secret-shaped, or if its value came from --env-file. */
static void hide_values(struct arena *arena, gain_list *gains, const struct generation *generation)
{
    static const char assignment[] = "set ";
    struct table from_files = {0};
    LIST_EACH (rule, &generation->gate.compilation.policy.environment)
        if (rule->tier == TIER_FILE)
            table_add(arena, &from_files, rule->name);
    LIST_EACH (gain, gains) {
        if (!text_equal(gain->topic, "environment") || !text_starts_with(gain->text, assignment))
            continue;
        const char *name = text_until(arena, gain->text + strlen(assignment), "=");
        if (policy_is_secret_name(name) || table_find(&from_files, name, strlen(name)))
            gain->text = text_format(arena, "%s%s (value not shown)", assignment, name);
    }
}

static json_t *propose(struct server *server, struct host *host, const text_list *words,
                       bool always_ask)
{
    text_list added = {0};
    for (int fresh = 0; fresh <= 1; fresh++)
        LIST_EACH (word, fresh ? words : &server->current->added)
            LIST_PUSH(host->arena, &added, *word);
    struct generation *proposed = server_compile(server, host, &added);
    if (!proposed)
        return NULL;
    withdraw_proposal(server);
    server->proposed = proposed;
    struct buffer text = {.arena = host->arena};
    struct difference difference =
        diff_blobs(host->arena, &server->current->gate.decoded, &proposed->gate.decoded);
    hide_values(host->arena, &difference.gained, proposed);
    hide_values(host->arena, &difference.lost, server->current);
    diff_text(&text, &difference);
    json_int_t number =
        always_ask || difference.gained.count ? server_hold(server, host, NULL) : -1;
    json_t *reply =
        !number ? NULL
        : number < 0
            ? settle(server, host, true, "reloaded")
            : json_pack("{s:s, s:s, s:I, s:s}", "action", "ask", "reason",
                        "the sandbox would change", "pending", number, "prompt",
                        text_format(host->arena, "Change the sandbox?\n\n%s\n[y] yes   [n] no\n",
                                    text.bytes));
    if (reply)
        json_object_update_new(reply, json_pack("{s:s, s:s}", "diff", text.bytes, "messages",
                                                buffer_text(&host->report->text)));
    return reply;
}

static json_t *approve(struct server *server, struct host *host, const text_list *words)
{
    const char *answer = words->count == 2 ? words->items[1] : "y";
    char *rest = NULL;
    json_int_t number = words->count && words->count <= 2 ? strtoll(words->items[0], &rest, 10) : 0;
    struct pending *slot = server->pending;
    while (slot < server->pending + SERVER_MOST_PENDING && slot->number != number)
        slot++;
    if (number <= 0 || *rest || slot == server->pending + SERVER_MOST_PENDING ||
        strlen(answer) != 1 || !strchr("ynap", *answer)) {
        report_error(host->report, NOWHERE,
                     "expected /approve NUMBER [y|n|a|p], with the number of a pending request");
        return NULL;
    }
    if (*answer == 'p')
        return json_pack("{s:s, s:I, s:s}", "action", "ask", "pending", number, "policy",
                         gate_policy_text(host, &server->current->gate));
    if (!slot->request)
        return settle(server, host, *answer != 'n',
                      *answer != 'n' ? "the new sandbox is in force"
                                     : "the sandbox stays as it was");
    json_t *request = slot->request;
    *slot = (struct pending){0};
    json_t *reply = server_act(server, host, request, *answer);
    if (reply)
        json_object_set(reply, "request_id", json_object_get(request, "id"));
    json_decref(request);
    return reply;
}

static json_t *add_read_directory(struct server *server, struct host *host, const char *path)
{
    const char *words[] = {"--ro", path};
    if (*path == '/' && strlen(path) < BLOB_PATH_SIZE &&
        host_walk(host, "/", path).kind == HOST_DIRECTORY)
        return propose(server, host, &(text_list){words, COUNT_OF(words), 0}, true);
    report_error(host->report, NOWHERE,
                 "expected /sandbox-add-read-dir and the absolute path of a directory");
    return NULL;
}

/* With no argument it proposes the next mode up. */
static json_t *elevate(struct server *server, struct host *host, text_list words)
{
    if (!words.count)
        LIST_PUSH(host->arena, &words,
                  server->current->gate.compilation.policy.mode < MODE_WORKSPACE_WRITE
                      ? "workspace-write"
                      : "danger-full-access");
    if (*words.items[0] != '-')
        words.items[0] = text_concat(host->arena, "--sandbox=", words.items[0]);
    return propose(server, host, &words, true);
}

json_t *server_control(struct server *server, struct host *host, const char *line)
{
    static const char *const names[] = {"/approve", "/elevate-sandbox", "/reload",
                                        "/sandbox-add-read-dir"};
    const char *name = text_until(host->arena, line, " "),
               *rest = text_trim(host->arena, line + strlen(name));
    text_list words = {0};
    if (text_equal(name, "/sandbox-add-read-dir"))
        return add_read_directory(server, host, rest);
    if (!shell_split(host->report, rest, NOWHERE, &words))
        return NULL;
    if (text_equal(name, "/approve"))
        return approve(server, host, &words);
    if (text_equal(name, "/elevate-sandbox"))
        return elevate(server, host, words);
    if (text_equal(name, "/reload") && !words.count)
        return propose(server, host, &words, false);
    report_error(host->report, NOWHERE, "unknown command \"%s\"", line);
    report_suggest(host->report, name, &(text_list){(const char **)names, COUNT_OF(names), 0});
    return NULL;
}
