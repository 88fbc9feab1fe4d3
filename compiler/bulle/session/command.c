#include "compiler/bulle/session/command.h"

#include "compiler/bulle/session/session.h"
#include "stub/system/status.h"

#if defined(__linux__)

#include "compiler/bulle/spawn/shipped.h"
#include "compiler/cli/policy_request.h"
#include "compiler/host/json.h"
#include "compiler/host/write.h"
#include "compiler/model/decoded.h"
#include "grammar/quantity/quantity.h"

#include <stdio.h>

/* `allowed` ends with OPTION_POLICY_KEY, which stands for none of them. */
static bool takes_only(struct host *host, const struct command_line *line, const char *verb,
                       const enum option_id *allowed)
{
    LIST_EACH (flag, &line->flags) {
        const enum option_id *id = allowed;
        while (*id != OPTION_POLICY_KEY && *id != flag->option->id)
            id++;
        if (*id == OPTION_POLICY_KEY)
            return report_error(host->report, NOWHERE, "\"bulle session %s\" does not take %s%s",
                                verb, flag->option->name,
                                option_shapes_policy(flag->option)
                                    ? "; a session's policy is set when it starts"
                                    : "");
    }
    return true;
}

#define OPTIONS(...) ((const enum option_id[]){__VA_ARGS__, OPTION_POLICY_KEY})

static bool read_owner(struct host *host, const struct command_line *line, uint64_t *owner)
{
    const char *text = command_line_value(line, OPTION_OWNER);
    return !text || (quantity_parse(text, QUANTITY_COUNT, INT32_MAX, owner) && *owner) ||
           report_error(host->report, NOWHERE, "--owner %s: expected a process id", text);
}

static int start(struct host *host, struct command_line *line, const char *name)
{
    struct compilation compilation = {0};
    struct decoded shipped;
    uint64_t owner = 0;
    struct spawn spawn = spawn_for(host->arena, line, &compilation.blob);
    if (line->words.count || spawn.kept.count || spawn.directory || spawn.status)
        return report_error(
            host->report, NOWHERE,
            "a command, --keep-fd, --cwd and --status-fd go with \"bulle session run\"");
    if (!read_owner(host, line, &owner))
        return 0;
    bool is_ready;
    if (command_line_value(line, OPTION_BLOB)) {
        spawn.blob = &shipped.blob;
        spawn.workspace = command_line_value(line, OPTION_DIRECTORY);
        is_ready = takes_only(host, line, "start --blob",
                              OPTIONS(OPTION_BLOB, OPTION_SIGNERS, OPTION_ROLE, OPTION_DIRECTORY,
                                      OPTION_OWNER, OPTION_WITH, OPTION_STRICT, OPTION_QUIET)) &&
                   shipped_load(host, line, spawn.workspace, &shipped);
    } else {
        struct blob_use use = {.command_is_optional = true};
        is_ready = compile(host, command_line_request(host, line, use), &compilation) &&
                   spawn_prepare_first_run(host, &compilation);
    }
    if (is_ready)
        session_start(host, name, (int)owner, &spawn);
    return 0;
}

static bool attach(struct host *host, const struct command_line *line, const char *name,
                   struct session *session)
{
    struct event failure;
    if (line->positionals.count)
        return command_line_misused(host->report, line);
    if (session_attach(host->environment, name, session, &failure))
        return true;
    session_report(host, &failure);
    /* What it said as it ended has gone with it. */
    if (session->is_absent)
        report_note(host->report,
                    "a session ends with its owner, at a limit, or when the workspace or the "
                    "directory of a protected or hidden path is moved or made anew, as git "
                    "checkout may do; \"bulle session start\" makes a new one");
    return false;
}

text_list session_find_names(struct host *host)
{
    struct sockaddr_un address;
    text_list names = {0};
    char *line = NULL;
    session_address(host->environment, "", &address);
    const char *prefix = text_concat(host->arena, " @", address.sun_path + 1);
    FILE *table = fopen("/proc/net/unix", "re");
    for (size_t room = 0; table && getline(&line, &room, table) > 0;)
        if (strstr(line, prefix))
            LIST_PUSH(host->arena, &names,
                      text_until(host->arena, strstr(line, prefix) + strlen(prefix), "\n"));
    free(line);
    if (table)
        fclose(table);
    text_list_sort(&names);
    return names;
}

static json_t *describe(struct arena *arena, const char *name, const struct session *session)
{
    return json_pack("{s:s, s:i, s:o, s:o, s:o}", "name", name, "pid", session->process, "owner",
                     session->record.owner ? json_integer(session->record.owner) : json_null(),
                     "digest", json_text(arena, session->record.digest), "workspace",
                     json_text(arena, session->record.workspace));
}

static void list(struct host *host, bool as_json)
{
    struct buffer text = {.arena = host->arena};
    json_t *sessions = json_array();
    text_list names = session_find_names(host);
    LIST_EACH (name, &names) {
        struct session session;
        if (!session_attach(host->environment, *name, &session, &(struct event){0}))
            continue;
        buffer_add_line(&text, "%-20s %8d  %s", *name, session.process, session.record.workspace);
        json_array_append_new(sessions, describe(host->arena, *name, &session));
        launcher_disconnect(&session.client, false);
    }
    json_t *json = json_pack("{s:i, s:o}", "schema", 1, "sessions", sessions);
    if (as_json) {
        json_print(host, json);
        return;
    }
    json_decref(json);
    write_output(host, &text);
}

int command_session(struct host *host, struct command_line *line)
{
    struct session session;
    const char *verb = command_line_take_word(host->arena, line);
    if (verb && text_equal(verb, "list") && !line->positionals.count && !line->words.count) {
        if (takes_only(host, line, verb, OPTIONS(OPTION_JSON)))
            list(host, command_line_has(line, OPTION_JSON));
        return 0;
    }
    if (!verb || text_equal(verb, "list") || !line->positionals.count)
        return command_line_misused(host->report, line);
    const char *name = *line->positionals.items++;
    line->positionals.capacity = --line->positionals.count;
    if (text_equal(verb, "start"))
        return start(host, line, name);
    if (text_equal(verb, "stop")) {
        if (takes_only(host, line, verb, OPTIONS(OPTION_QUIET)) &&
            attach(host, line, name, &session))
            session_stop(host, &session);
        return 0;
    }
    struct spawn spawn = spawn_for(host->arena, line, NULL);
    spawn.command = line->words;
    return takes_only(host, line, verb,
                      OPTIONS(OPTION_KEEP_FD, OPTION_CWD, OPTION_STATUS_FD, OPTION_QUIET)) &&
                   attach(host, line, name, &session)
               ? session_run(host, &session, &spawn)
               : 0;
}

#else

int command_session(struct host *host, struct command_line *line)
{
    (void)line;
    return report_failure(host->report, STATUS_NO_BACK_END, NOWHERE,
                          "a session needs a supervisor, which macOS does not have");
}

#endif
