/* bulle trace: runs a command under its real policy, and then says what the sandbox denied. */
#include "compiler/audit/audit.h"
#include "compiler/cli/json.h"
#include "compiler/compile.h"
#include "compiler/driver/driver.h"
#include "compiler/host/write.h"
#include "compiler/trace/denials.h"
#include "stub/status.h"

#include <errno.h>
#include <fcntl.h>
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
                        denial->is_sensitive ? "  [probably denied for good reason]" : "");
    }
    if (denials->list.count > MOST_LISTED)
        buffer_add_line(text, "and %zu more; --json lists them all",
                        denials->list.count - MOST_LISTED);
    if (!denials->list.count)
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
    return json_pack("{s:i, s:o}", "exit_code", status, "denials", list);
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

static bool shapes_policy(const struct setting *flag)
{
    return flag->key < SETTING_FIRST_FLAG_ONLY || flag->key == SETTING_NO_WORKSPACE ||
           flag->key == SETTING_OVERRIDE || flag->key == SETTING_FULL_AUTO ||
           flag->key == SETTING_BYPASS || flag->key == SETTING_ENV_FILE ||
           flag->key == SETTING_ENV_ALL_EXCEPT;
}

/* By name alone, since a value may be a secret. */
static const char *policy_options(struct arena *arena, const struct layer *flags)
{
    text_list names = {0};
    LIST_EACH (flag, &flags->settings)
        if (shapes_policy(flag) && flag->key != SETTING_PROFILE)
            LIST_PUSH(arena, &names, flag->name);
    text_list_sort(&names);
    return text_join(arena, &names, " ");
}

static bool write_suggestion(struct host *host, const struct destination *suggested,
                             const struct layer *flags, const struct denials *denials,
                             const char *profiles)
{
    struct buffer text = {.arena = host->arena};
    const char *lost = policy_options(host->arena, flags);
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

static int run(struct host *host, const struct handover *handover, bool json,
               struct denials *denials, const char *profiles)
{
    struct destination output, suggested;
    if (!destination_open(host, layer_value(handover->flags, SETTING_OUTPUT), &output) ||
        !destination_open(host, layer_value(handover->flags, SETTING_SUGGEST), &suggested))
        return 0;
    int status = tracer_run(host, handover, denials_consider, denials);
    bool reported =
        status >= 0 && write_report(host, &output, json, denials, status) &&
        (!suggested.path || write_suggestion(host, &suggested, handover->flags, denials, profiles));
    return reported ? status : 0;
}

static bool load_blob(struct host *host, const struct request *request, struct decoded *decoded)
{
    LIST_EACH (flag, &request->flags->settings)
        if (shapes_policy(flag))
            return report_error(host->report, NOWHERE, "%s cannot change a blob; recompile it",
                                flag->name);
    if (request->positionals.count)
        return request_misused(host->report, request);
    return audit_load(host, layer_value(request->flags, SETTING_BLOB), decoded);
}

int driver_trace(struct host *host, struct request *request)
{
    struct compilation compilation = {0};
    struct decoded decoded = {0};
    struct denials denials = {0};
    bool stored = layer_find(request->flags, SETTING_BLOB);
    const char *directory = layer_value(request->flags, SETTING_DIRECTORY);
    if (directory && !stored)
        return report_error(host->report, NOWHERE,
                            "-C goes with --blob; name the workspace after the profiles");
    if (stored ? !load_blob(host, request, &decoded)
               : !compile(host, request, PURPOSE_RUN, &compilation))
        return 0;
    if (!stored)
        decoded_from_blob(host->arena, "the policy", &compilation.blob, &decoded);
    /* Two outputs in one stream could not be told apart. */
    struct handover handover = {&decoded.blob,
                                request->flags,
                                directory,
                                stored ? request->words : (text_list){0},
                                request_has(request, SETTING_JSON) &&
                                    !layer_find(request->flags, SETTING_OUTPUT),
                                NULL};
    if (stored && host_walk(host, "/", host_absolute(host, decoded.name)).kind == HOST_FILE)
        handover.file = host_absolute(host, decoded.name);
    if (!handover.command.count && !decoded.sections[BLOB_COMMAND].count)
        return request_misused(host->report, request);
    if (!evaluator_bind(host, &decoded, directory, &denials.evaluator))
        return 0;
    return run(host, &handover, request_has(request, SETTING_JSON), &denials,
               compilation.policy.profiles);
}
