/* bulle trace: runs a command under its real policy, and then says what the sandbox denied. */
#include "compiler/bulle/trace/command.h"
#include "compiler/bulle/spawn/shipped.h"
#include "compiler/bulle/trace/denials.h"
#include "compiler/cli/policy_request.h"
#include "compiler/emit/compile.h"
#include "compiler/host/json.h"
#include "compiler/host/namespaces.h"
#include "compiler/host/write.h"
#include "compiler/model/given_paths.h"
#include "stub/system/status.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_LISTED = 50 };

/* The directory is opened before the run, so that the command cannot put a link in its place, and
 * so that a wrong name does not cost a whole run. */
struct destination {
    const char *path;
    int directory; /* -1 for a stream */
};

static bool destination_open(struct host *host, const char *path, struct destination *destination)
{
    *destination = (struct destination){path, -1};
    if (!path || write_is_stream(path))
        return true;
    if (!write_spares_inputs(host, path))
        return false;
    destination->directory = open(path_parent(host->arena, path_join(host->arena, ".", path)),
                                  O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return destination->directory >= 0 ||
           report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot write %s: %s", path,
                          strerror(errno));
}

static bool destination_write(struct host *host, const struct destination *destination,
                              const struct buffer *text)
{
    const char *path = destination->path ? destination->path : "-";
    if (destination->directory < 0)
        return write_file(host, path, text->bytes, text->size);
    if (fchdir(destination->directory) < 0)
        return report_failure(host->report, STATUS_SETUP, NOWHERE, "cannot write %s: %s", path,
                              strerror(errno));
    return write_file(host, text_concat(host->arena, "./", path_name(path)), text->bytes,
                      text->size);
}

static const char *remark_on(struct arena *arena, const struct denial *denial)
{
    const char *remark = denial->is_sensitive ? "probably denied for good reason" : denial->caution;
    return remark ? text_format(arena, "  [%s]", remark) : "";
}

static void add_text(const struct denials *denials, struct buffer *text)
{
    for (size_t i = 0; i < denials->list.count && i < MOST_LISTED; i++) {
        const struct denial *denial = denials->list.items[i];
        buffer_add_line(text, "denied: %s %s (%s): %s%s%s%s", denial->verb,
                        denial->is_path ? evaluator_spell(&denials->evaluator, denial->subject)
                                        : denial->subject,
                        text_join(text->arena, &denial->programs, ", "),
                        *denial->advice == '-' ? "add " : "", denial->advice,
                        denial->count > 1 ? text_format(text->arena, "  [%zu times]", denial->count)
                                          : "",
                        remark_on(text->arena, denial));
    }
    if (denials->list.count > MOST_LISTED)
        buffer_add_line(text, "and %zu more; --json lists them all",
                        denials->list.count - MOST_LISTED);
    if (denials->was_refused)
        buffer_add_line(text, "bulle: the command did not start, so nothing was traced");
    else if (!denials->list.count)
        buffer_add_line(text, "bulle: the trace saw no denial");
}

static json_t *as_json(struct arena *arena, const struct denials *denials, int status)
{
    json_t *list = json_array();
    LIST_EACH (item, &denials->list) {
        const struct denial *denial = *item;
        json_array_append_new(
            list, json_pack("{s:s, s:o, s:o, s:I, s:o, s:b}", "action", denial->verb, "subject",
                            json_text(arena, denial->subject), "programs",
                            json_texts(arena, &denial->programs), "count",
                            (json_int_t)denial->count, "advice", json_text(arena, denial->advice),
                            "sensitive", denial->is_sensitive));
    }
    return json_pack("{s:i, s:i, s:b, s:o}", "schema", 1, "exit_code", status, "launch_refused",
                     denials->was_refused, "denials", list);
}

static bool write_report(struct host *host, const struct destination *output, bool json,
                         const struct denials *denials, int status)
{
    struct buffer text = {.arena = host->arena};
    if (json)
        json_add_line(&text, as_json(host->arena, denials, status));
    else
        add_text(denials, output->path ? &text : &host->report->text);
    return !text.size || destination_write(host, output, &text);
}

/* No grant suits a name that differs in each run, and none is safe for all of home or /tmp. */
static void mention_private_view(struct host *host, const struct blob *blob)
{
    const char *problem = namespaces_problem(host);
    if (blob->counts[BLOB_VIEW] || (blob->counts[BLOB_PRIVATE] && !problem))
        return;
    report_note(host->report,
                "the profile \"private\" may do instead of grants: the command gets a home and a "
                "/tmp of its own, and can list the directories above the workspace%s",
                problem ? "; it needs user namespaces, see \"bulle doctor\"" : "");
}

/* By name alone, since a value may be a secret. */
static const char *policy_options(struct arena *arena, const struct command_line *line)
{
    text_list names = {0};
    LIST_EACH (flag, &line->flags)
        if (option_shapes_policy(flag->option) && flag->option->key != SETTING_PROFILE &&
            flag->option->key != SETTING_ALLOW_HOST)
            LIST_PUSH(arena, &names, flag->option->name);
    text_list_sort(&names);
    return text_join(arena, &names, " ");
}

static bool write_suggestion(struct host *host, const struct destination *suggested,
                             const struct command_line *line, const struct denials *denials,
                             const char *profiles)
{
    struct buffer text = {.arena = host->arena};
    const char *lost = policy_options(host->arena, line);
    denials_suggest(denials, profiles, &text);
    if (*lost) {
        buffer_add_line(&text, "# Left out, as options of the run: %s", lost);
        report_warning(host->report, NOWHERE,
                       "the profile lacks what these options did, so give them again: %s", lost);
    }
    if (!destination_write(host, suggested, &text))
        return false;
    if (!write_is_stream(suggested->path))
        report_note(host->report,
                    "nothing was granted; read %s, and then: bulle profiles install %s",
                    suggested->path, text_shell_quote(host->arena, suggested->path));
    return true;
}

static int run(struct host *host, const struct command_line *line, const struct spawn *spawn,
               struct denials *denials, const char *profiles)
{
    struct destination output, suggested;
    if (!destination_open(host, command_line_value(line, OPTION_OUTPUT), &output) ||
        !destination_open(host, command_line_value(line, OPTION_SUGGEST), &suggested))
        return 0;
    struct spawn traced = *spawn;
    FILE *events = spawn->blob->counts[BLOB_HOSTS] ? tmpfile() : NULL;
    traced.status = events ? text_format(host->arena, "%d", fileno(events)) : NULL;
    struct traced_run result = tracer_run(host, &traced, denials_consider, denials);
    int status = result.status;
    if (events) {
        denials_read_status(denials, fileno(events));
        fclose(events);
    }
    denials_drop_ancestors(denials);
    denials->was_refused = status && !result.started && !denials->list.count;
    bool reported =
        status >= 0 &&
        write_report(host, &output, command_line_has(line, OPTION_JSON), denials, status) &&
        (!suggested.path || denials->was_refused ||
         write_suggestion(host, &suggested, line, denials, profiles));
    if (reported && status && denials->wants_private_view)
        mention_private_view(host, spawn->blob);
    return reported ? status : 0;
}

/* The first binding finds the workspace, at which a parameter's bound may start. */
static bool bind_launch(struct host *host, const struct decoded *decoded, const struct spawn *spawn,
                        struct evaluator *evaluator)
{
    if (!evaluator_bind(host, decoded, spawn->workspace, evaluator))
        return false;
    text_list given = spawn_absolute_paths(host, spawn);
    const struct decoded *filled =
        given_paths_fill(host, decoded, evaluator->roots.real[BLOB_ROOT_WORKSPACE], &given);
    return filled == decoded || evaluator_bind(host, filled, spawn->workspace, evaluator);
}

int command_trace(struct host *host, struct command_line *line)
{
    struct compilation compilation = {0};
    struct decoded decoded = {0};
    struct denials denials = {0};
    bool stored = command_line_value(line, OPTION_BLOB);
    const char *directory = command_line_value(line, OPTION_DIRECTORY);
    if (stored
            ? !shipped_load(host, line, directory, &decoded)
            : !compile(host, command_line_request(host, line, (struct blob_use){0}), &compilation))
        return 0;
    if (!stored)
        decoded_from_blob(host->arena, "the policy", &compilation.blob, &decoded);
    struct spawn spawn = spawn_for(host->arena, line, &decoded.blob);
    spawn.workspace = directory;
    spawn.command = stored ? line->words : (text_list){0};
    /* Two outputs in one stream could not be told apart. */
    if (command_line_has(line, OPTION_JSON) && !command_line_value(line, OPTION_OUTPUT))
        spawn.streams[STDOUT_FILENO] = STDERR_FILENO;
    if (!spawn.command.count && !decoded.sections[BLOB_COMMAND].count)
        return command_line_misused(host->report, line);
    /* Asked here, so that reading the ceiling is not traced. */
    spawn.is_within_ceiling = machine_ceiling_admits(host, &spawn);
    if (!spawn.is_within_ceiling || !bind_launch(host, &decoded, &spawn, &denials.evaluator) ||
        (!stored && !spawn_prepare_first_run(host, &compilation)))
        return 0;
    return run(host, line, &spawn, &denials, compilation.policy.profiles);
}
