/* The person's commands to a running gate. More access is always a new blob, shown as a diff and
 * put in force only by /approve. */
#include "compiler/audit/diff.h"
#include "compiler/gate/session.h"
#include "compiler/host/run.h"
#include "grammar/shell/shell.h"

void session_discard(struct generation *generation)
{
    if (generation)
        arena_release(&generation->arena);
    free(generation);
}

static bool open_with_added(const struct session *session, struct generation *generation)
{
    struct request extra, request = *session->request;
    if (!request_parse(&generation->report, run_vector(&generation->arena, &generation->added),
                       &extra))
        return false;
    if (extra.command != COMMAND_RUN || extra.positionals.count || extra.words.count ||
        request_has(&extra, SETTING_BYPASS))
        return report_error(&generation->report, NOWHERE,
                            "expected a sandbox mode, or flags that grant access");
    request.flags = layer_new(&generation->arena, LAYER_FLAGS, session->request->flags->name, "");
    for (int added = 0; added <= 1; added++) {
        LIST_EACH (flag, &(added ? &extra : session->request)->flags->settings) {
            LIST_PUSH(&generation->arena, &request.flags->settings, *flag);
            request.flags->settings.items[request.flags->settings.count - 1].layer = request.flags;
        }
    }
    return gate_open(&generation->host, &request, true, &generation->gate);
}

struct generation *session_compile(const struct session *session, struct host *host,
                                   const text_list *added)
{
    struct generation *generation = calloc(1, sizeof *generation);
    if (!generation) {
        report_error(host->report, NOWHERE, "out of memory");
        return NULL;
    }
    generation->arena.exhausted = host->arena->exhausted;
    generation->report = report_start(&generation->arena, "bulle");
    generation->host = host_start(&generation->report, host->environment);
    LIST_EACH (word, added)
        LIST_PUSH(&generation->arena, &generation->added,
                  text_duplicate(&generation->arena, *word));
    bool opened = open_with_added(session, generation);
    buffer_add_text(&host->report->text, buffer_text(&generation->report.text));
    if (opened)
        return generation;
    host->report->status = generation->report.status;
    session_discard(generation);
    return NULL;
}

static void withdraw_proposal(struct session *session)
{
    for (struct pending *slot = session->pending; slot < session->pending + SESSION_MOST_PENDING;
         slot++)
        if (!slot->request)
            slot->number = 0;
    session_discard(session->proposed);
    session->proposed = NULL;
}

static json_t *settle(struct session *session, struct host *host, bool accepted, const char *reason)
{
    struct action action = {
        ACTION_OTHER,
        .subject = text_concat(host->arena, "change of sandbox: ",
                               text_shell_line(host->arena, &session->proposed->added)),
        .category = CATEGORY_SANDBOX};
    struct ruling ruling = {accepted ? RESPONSE_RUN : RESPONSE_DENY, .reason = reason};
    if (!gate_log(host, &session->current->gate, &action, &ruling))
        return NULL;
    if (accepted) {
        struct generation *former = session->current;
        session->current = session->proposed;
        session->proposed = former;
    }
    withdraw_proposal(session);
    return gate_ruling_json(host->arena, &ruling);
}

/* A pipe would be empty this time, and its rules silently gone. */
static bool can_read_again(const struct session *session, struct host *host)
{
    LIST_EACH (flag, &session->request->flags->settings)
        if ((flag->key == SETTING_RULES || flag->key == SETTING_ENV_FILE) &&
            host_walk(host, "/", host_absolute(host, flag->value)).kind != HOST_FILE)
            return report_error(host->report, NOWHERE,
                                "cannot read %s again: it is not a regular file", flag->value);
    return true;
}

static json_t *propose(struct session *session, struct host *host, const text_list *words,
                       bool always_ask)
{
    text_list added = {0};
    for (int fresh = 0; fresh <= 1; fresh++)
        LIST_EACH (word, fresh ? words : &session->current->added)
            LIST_PUSH(host->arena, &added, *word);
    struct generation *proposed =
        can_read_again(session, host) ? session_compile(session, host, &added) : NULL;
    if (!proposed)
        return NULL;
    withdraw_proposal(session);
    session->proposed = proposed;
    struct buffer text = {.arena = host->arena};
    struct difference difference =
        diff_blobs(host->arena, &session->current->gate.decoded, &proposed->gate.decoded);
    diff_text(&text, &difference);
    json_int_t number =
        always_ask || difference.gained.count ? session_hold(session, host, NULL) : -1;
    json_t *reply =
        !number ? NULL
        : number < 0
            ? settle(session, host, true, "reloaded")
            : json_pack("{s:s, s:s, s:I, s:s}", "action", "ask", "reason",
                        "the sandbox would change", "pending", number, "prompt",
                        text_format(host->arena, "Change the sandbox?\n\n%s\n[y] yes   [n] no\n",
                                    text.bytes));
    if (reply)
        json_object_update_new(reply, json_pack("{s:s, s:s}", "diff", text.bytes, "messages",
                                                buffer_text(&host->report->text)));
    return reply;
}

static json_t *approve(struct session *session, struct host *host, const text_list *words)
{
    const char *answer = words->count == 2 ? words->items[1] : "y";
    char *rest = NULL;
    json_int_t number = words->count && words->count <= 2 ? strtoll(words->items[0], &rest, 10) : 0;
    struct pending *slot = session->pending;
    while (slot < session->pending + SESSION_MOST_PENDING && slot->number != number)
        slot++;
    if (number <= 0 || *rest || slot == session->pending + SESSION_MOST_PENDING ||
        strlen(answer) != 1 || !strchr("ynap", *answer)) {
        report_error(host->report, NOWHERE,
                     "expected /approve NUMBER [y|n|a|p], with the number of a pending request");
        return NULL;
    }
    if (*answer == 'p')
        return json_pack("{s:s, s:I, s:s}", "action", "ask", "pending", number, "policy",
                         gate_policy_text(host, &session->current->gate));
    if (!slot->request)
        return settle(session, host, *answer != 'n',
                      *answer != 'n' ? "the new sandbox is in force"
                                     : "the sandbox stays as it was");
    json_t *request = slot->request;
    *slot = (struct pending){0};
    json_t *reply = session_act(session, host, request, *answer);
    if (reply)
        json_object_set(reply, "request_id", json_object_get(request, "id"));
    json_decref(request);
    return reply;
}

static json_t *add_read_directory(struct session *session, struct host *host, const char *path)
{
    const char *words[] = {"--ro", path};
    if (*path == '/' && host_walk(host, "/", path).kind == HOST_DIRECTORY)
        return propose(session, host, &(text_list){words, COUNT_OF(words), 0}, true);
    report_error(host->report, NOWHERE,
                 "expected /sandbox-add-read-dir and the absolute path of a directory");
    return NULL;
}

/* With no argument it proposes the next mode up. */
static json_t *elevate(struct session *session, struct host *host, text_list words)
{
    if (!words.count)
        LIST_PUSH(host->arena, &words,
                  session->current->gate.compilation.policy.mode < MODE_WORKSPACE_WRITE
                      ? "workspace-write"
                      : "danger-full-access");
    if (*words.items[0] != '-')
        words.items[0] = text_concat(host->arena, "--sandbox=", words.items[0]);
    return propose(session, host, &words, true);
}

json_t *session_control(struct session *session, struct host *host, const char *line)
{
    static const char *const names[] = {"/approve", "/elevate-sandbox", "/reload",
                                        "/sandbox-add-read-dir"};
    const char *name = text_until(host->arena, line, " "),
               *rest = text_trim(host->arena, line + strlen(name));
    text_list words = {0};
    if (text_equal(name, "/sandbox-add-read-dir"))
        return add_read_directory(session, host, rest);
    if (!shell_split(host->report, rest, NOWHERE, &words))
        return NULL;
    if (text_equal(name, "/approve"))
        return approve(session, host, &words);
    if (text_equal(name, "/elevate-sandbox"))
        return elevate(session, host, words);
    if (text_equal(name, "/reload") && !words.count)
        return propose(session, host, &words, false);
    report_error(host->report, NOWHERE, "unknown command \"%s\"", line);
    report_suggest(host->report, name, &(text_list){(const char **)names, COUNT_OF(names), 0});
    return NULL;
}
