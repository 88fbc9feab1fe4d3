/* bullec: compiles a policy into a blob, and audits blobs. */
#include "compiler/audit/check.h"
#include "compiler/audit/diff.h"
#include "compiler/audit/dump.h"
#include "compiler/audit/signature.h"
#include "compiler/audit/why.h"
#include "compiler/bullec/depfile.h"
#include "compiler/cli/policy_request.h"
#include "compiler/cli/program.h"
#include "compiler/emit/compile.h"
#include "compiler/host/write.h"
#include "compiler/model/link.h"
#include "stub/system/status.h"

static bool has_positionals(struct host *host, const struct command_line *line, size_t count)
{
    return line->positionals.count == count || command_line_misused(host->report, line);
}

static const char *required_output(struct host *host, const struct command_line *line)
{
    const char *output = command_line_value(line, OPTION_OUTPUT);
    if (!output) {
        command_line_misused(host->report, line);
        report_hint(host->report, "name the blob with -o FILE; see \"bullec --help\"");
    }
    return output;
}

/* Writing follows the links on the way to a file, and replaces one in its place. */
static const char *written_place(struct host *host, const char *path)
{
    const char *directory = path_parent(host->arena, host_absolute(host, path));
    return path_join(host->arena, host_follow(host, directory).real, path_name(path));
}

static bool can_write_depfile(struct host *host, const char *depfile, const char *output)
{
    const char *place = written_place(host, depfile);
    if (text_equal(place, written_place(host, output)) &&
        host_examine(host, place)->kind != HOST_SPECIAL)
        return report_error(host->report, NOWHERE,
                            "-o and -MF both name %s; give each its own file", output);
    return write_spares_inputs(host, depfile);
}

static void write_blob(struct host *host, const struct command_line *line, const struct blob *blob)
{
    const char *output = command_line_value(line, OPTION_OUTPUT),
               *depfile = command_line_value(line, OPTION_DEPFILE);
    if (!depfile ||
        (can_write_depfile(host, depfile, output) && depfile_write(host, depfile, output)))
        write_file(host, output, blob->bytes, blob->size);
}

/* The machine that runs the blob may have what this one lacks. An option draws a warning already,
 * and the built-in profiles list much that few machines have. */
static void note_left_out(struct report *report, const struct resolution *resolution)
{
    LIST_EACH (resolved, &resolution->paths) {
        const struct setting *entry = resolved->origin;
        if (resolved->outcome != OUTCOME_SKIPPED || resolved->cause != CAUSE_ENTRY || !entry ||
            entry->layer->kind == LAYER_FLAGS ||
            (entry->layer->kind == LAYER_BUILT_IN && *entry->value == '?'))
            continue;
        report_note(
            report,
            "%s:%u: %s \"%s\" is left out of the blob: %s; --portable leaves it to each machine",
            entry->layer->file, entry->where.line, entry->name, entry->value, resolved->remark);
    }
}

/* A device, such as /dev/null, keeps no blob that a command could rewrite. A link to one is
 * replaced by a file. */
static const char *lasting_output(struct host *host, const char *output)
{
    bool is_device = host_follow(host, output).kind == HOST_SPECIAL &&
                     (write_is_stream(output) ||
                      host_examine(host, written_place(host, output))->kind == HOST_SPECIAL);
    return is_device ? NULL : output;
}

static int command_compile(struct host *host, struct command_line *line)
{
    struct compilation compilation;
    const char *output = required_output(host, line);
    struct policy_request *request =
        output ? command_line_request(
                     host, line, (struct blob_use){.is_stored = true, .keeps_provenance = true})
               : NULL;
    if (!request)
        return 0;
    request->output = lasting_output(host, output);
    if (!compile(host, request, &compilation))
        return 0;
    note_left_out(host->report, &compilation.resolution);
    if (write_spares_inputs(host, output))
        write_blob(host, line, &compilation.blob);
    return 0;
}

static int command_link(struct host *host, struct command_line *line)
{
    struct decoded decoded;
    const char *output = has_positionals(host, line, 1) ? required_output(host, line) : NULL;
    if (output && decoded_load(host, line->positionals.items[0], &decoded) &&
        link_blob(host, &decoded, lasting_output(host, output), &decoded))
        write_blob(host, line, &decoded.blob);
    return 0;
}

static int command_dump(struct host *host, struct command_line *line)
{
    struct decoded decoded;
    struct buffer text = {.arena = host->arena};
    bool json = command_line_has(line, OPTION_JSON), bpf = command_line_has(line, OPTION_BPF),
         sbpl = command_line_has(line, OPTION_SBPL);
    if (json + bpf + sbpl > 1)
        return command_line_misused(host->report, line);
    if (!has_positionals(host, line, 1) ||
        !decoded_load(host, line->positionals.items[0], &decoded))
        return 0;
    if (decoded.blob.target == BLOB_MACOS ? bpf : sbpl)
        return report_error(host->report, NOWHERE, "%s is for %s, so it has no such part",
                            decoded.name, blob_target_name(decoded.blob.target));
    if (json) {
        json_print(host, dump_json(host->arena, &decoded));
    } else {
        (bpf ? dump_filters : sbpl ? dump_profile : dump_text)(&text, &decoded);
        write_output(host, &text);
    }
    return 0;
}

static int command_why(struct host *host, struct command_line *line)
{
    const char *const *words = line->positionals.items;
    if (line->positionals.count != 3 || !*words[2])
        return command_line_misused(host->report, line);
    return why_answer(host, words[0], command_line_value(line, OPTION_DIRECTORY), words[1],
                      words[2], command_line_has(line, OPTION_JSON));
}

/* NULL after an error. */
static const char *choose_format(struct host *host, const struct command_line *line)
{
    const char *format = command_line_value(line, OPTION_FORMAT);
    if (!command_line_has(line, OPTION_JSON))
        return format ? format : "text";
    if (!format || text_equal(format, "json"))
        return "json";
    report_error(host->report, NOWHERE, "--json contradicts --format %s", format);
    return NULL;
}

static int command_diff(struct host *host, struct command_line *line)
{
    struct decoded old, new;
    struct buffer text = {.arena = host->arena};
    const char *format = choose_format(host, line);
    if (!format || !has_positionals(host, line, 2) ||
        !decoded_load(host, line->positionals.items[0], &old) ||
        !decoded_load(host, line->positionals.items[1], &new))
        return 0;
    struct difference difference = diff_blobs(host->arena, &old, &new);
    if (text_equal(format, "json")) {
        json_print(host, diff_json(host->arena, &difference));
    } else {
        (text_equal(format, "markdown") ? diff_markdown : diff_text)(&text, &difference);
        write_output(host, &text);
    }
    return difference.gained.count && !host->report->status ? STATUS_FINDING : 0;
}

static int command_check(struct host *host, struct command_line *line)
{
    struct check_request request = {
        line->positionals, command_line_values(host->arena, line, OPTION_ASSERT),
        command_line_value(line, OPTION_CEILING), command_line_value(line, OPTION_DIRECTORY),
        .format = choose_format(host, line)};
    if (!request.files.count)
        return command_line_misused(host->report, line);
    LIST_EACH (flag, &line->flags)
        if (flag->option->id == OPTION_DENY_LINT || flag->option->id == OPTION_ALLOW_LINT)
            LIST_PUSH(host->arena, &request.choices,
                      (struct lint_choice){flag->value, flag->option->id == OPTION_DENY_LINT});
    return request.format ? check_blobs(host, &request) : 0;
}

static int command_sign(struct host *host, struct command_line *line)
{
    struct decoded decoded;
    const char *key = command_line_value(line, OPTION_KEY),
               *role = command_line_value(line, OPTION_ROLE);
    if (!key || !role)
        return command_line_misused(host->report, line);
    if (has_positionals(host, line, 1) && decoded_load(host, line->positionals.items[0], &decoded))
        signature_write(host, &decoded, key, role, command_line_value(line, OPTION_EXPIRES));
    return 0;
}

int main(int count, char **arguments, char **environment)
{
    static command_handler *const handlers[COMMAND_COUNT] = {
        [COMMAND_COMPILE] = command_compile, [COMMAND_DUMP] = command_dump,
        [COMMAND_WHY] = command_why,         [COMMAND_DIFF] = command_diff,
        [COMMAND_CHECK] = command_check,     [COMMAND_LINK] = command_link,
        [COMMAND_SIGN] = command_sign,
    };
    (void)count;
    return program_main("bullec", handlers, arguments, environment);
}
