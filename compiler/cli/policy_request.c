#include "compiler/cli/policy_request.h"

#include "compiler/source/catalog.h"
#include "compiler/source/schema.h"

const struct layer *command_line_layer(struct arena *arena, const struct command_line *line)
{
    struct layer *layer = layer_new(arena, LAYER_FLAGS, "command line", "");
    LIST_EACH (flag, &line->flags)
        if (flag->option->id == OPTION_POLICY_KEY)
            LIST_PUSH(arena, &layer->settings,
                      (struct setting){flag->option->key, PLATFORM_ANY, flag->option->name,
                                       flag->value, NOWHERE, layer});
    layer->has_literal_paths = command_line_has(line, OPTION_LITERAL);
    return layer;
}

static const struct toml_node *parse_line(struct report *report, const char *text)
{
    struct source *source = ARENA_NEW(report->arena, struct source);
    /* An error must not show a variable's value. */
    bool is_secret = strstr(text_until(report->arena, text, "="), "env") != NULL;
    *source = (struct source){"-c", text, strlen(text), is_secret};
    return toml_parse(report, source);
}

static bool read_assignment(struct report *report, const char *assignment, struct layer *layer)
{
    struct report silent = report_start(report->arena, "");
    const char *value = strchr(assignment, '=');
    if (!value || strchr(assignment, '\n'))
        return report_error(report, NOWHERE, "-c \"%s\": expected KEY=VALUE%s",
                            text_until(report->arena, assignment, "="),
                            value ? " on one line" : "");
    /* A value that is not TOML is a string whose quotes the shell took. */
    const struct toml_node *top = parse_line(&silent, assignment);
    top =
        top ? top
            : parse_line(report, text_format(report->arena, "%.*s'''%s'''",
                                             (int)(value + 1 - assignment), assignment, value + 1));
    return top && schema_read(report, top, IN_DEFAULTS, layer);
}

/* -c KEY=VALUE: any key of [defaults], for one run. */
static bool read_overrides(struct report *report, const struct command_line *line,
                           struct policy_request *request)
{
    struct layer *layer = layer_new(report->arena, LAYER_DEFAULTS, request->overrides->name, "");
    text_list assignments = command_line_values(report->arena, line, OPTION_OVERRIDE);
    LIST_EACH (assignment, &assignments)
        if (!read_assignment(report, *assignment, layer))
            return false;
    LIST_EACH (setting, &layer->settings)
        setting->where = NOWHERE;
    request->overrides = layer;
    return true;
}

static bool is_workspace(struct host *host, const struct config *config, const char *word)
{
    if (strchr(word, '/') || text_equal(word, ".") || text_equal(word, ".."))
        return true;
    /* A directory must never stand in for profiles: a checkout could hold one called "a,offline".
     */
    text_list names = text_split(host->arena, word, ',');
    LIST_EACH (name, &names)
        if (catalog_has(host, config, text_trim(host->arena, *name)))
            return false;
    return *word && host_follow(host, word).kind == HOST_DIRECTORY;
}

static const char *flagged_profiles(struct arena *arena, const struct layer *flags)
{
    text_list names = {0};
    LIST_EACH (setting, &flags->settings)
        if (setting->key == SETTING_PROFILE)
            LIST_PUSH(arena, &names, setting->value);
    return names.count ? text_join(arena, &names, ",") : NULL;
}

static bool read_positionals(struct host *host, const text_list *words,
                             struct policy_request *request)
{
    size_t next = 0;
    request->profiles = flagged_profiles(host->arena, request->flags);
    if (!request->profiles && words->count &&
        !is_workspace(host, &request->config, words->items[0]))
        request->profiles = words->items[next++];
    if (next < words->count)
        request->workspace = words->items[next++];
    if (next == 2 && !text_ends_with(request->profiles, ",") &&
        catalog_has(host, &request->config, request->workspace))
        report_warning(
            host->report, NOWHERE,
            "\"%s\" is taken for the workspace; write ./%s for that, or %s,%s for the profile",
            request->workspace, request->workspace, request->profiles, request->workspace);
    if (next == words->count)
        return true;
    report_error(host->report, NOWHERE, "unexpected argument \"%s\"", words->items[next]);
    return report_hint(host->report,
                       "profiles come first, then the workspace; put -- before the command");
}

bool command_line_bypasses_sandbox(const struct command_line *line)
{
    return command_line_has(line, OPTION_BYPASS) || command_line_has(line, OPTION_YOLO);
}

static bool read_mode(struct report *report, const struct command_line *line,
                      struct policy_request *request)
{
    bool is_named = command_line_sets(line, SETTING_SANDBOX),
         is_full_auto = command_line_has(line, OPTION_FULL_AUTO);
    if (is_full_auto)
        report_warning(report, NOWHERE, "--full-auto is deprecated; use --sandbox workspace-write");
    request->mode = is_full_auto && !is_named ? MODE_WORKSPACE_WRITE : MODE_NONE;
    if (!command_line_bypasses_sandbox(line))
        return true;
    if (is_named || is_full_auto)
        return report_error(report, NOWHERE, "%s contradicts --sandbox and --full-auto",
                            command_line_has(line, OPTION_YOLO)
                                ? "--yolo"
                                : "--dangerously-bypass-approvals-and-sandbox");
    report_warning(report, NOWHERE,
                   "the sandbox is bypassed: the command can read, write and run all that you can");
    request->mode = MODE_EXTERNAL;
    return true;
}

/* The last value of a key counts. */
static bool read_labels(struct report *report, const struct command_line *line,
                        struct policy_request *request)
{
    text_list labels = command_line_values(report->arena, line, OPTION_LABEL);
    struct table keys = {0};
    for (size_t i = labels.count; i--;) {
        const char *label = labels.items[i], *key = text_until(report->arena, label, "=");
        if (!*key || !label[strlen(key)] || text_escape(report->arena, key) != key)
            return report_error(report, NOWHERE, "--label \"%s\": expected KEY=VALUE", key);
        if (table_add(report->arena, &keys, key))
            LIST_PUSH(report->arena, &request->labels, label);
    }
    text_list_sort(&request->labels);
    return true;
}

/* Ignoring one would run a policy that the user takes to be verified. */
static bool refuse_blob_options(struct report *report, const struct command_line *line)
{
    if (command_line_value(line, OPTION_BLOB))
        return true;
    if (command_line_value(line, OPTION_SIGNERS) || command_line_value(line, OPTION_ROLE))
        return report_error(report, NOWHERE, "--signers and --role go with --blob");
    return !command_line_value(line, OPTION_DIRECTORY) ||
           report_error(report, NOWHERE,
                        "-C goes with --blob; name the workspace after the profiles");
}

static enum blob_target target_named(const char *name)
{
    for (enum blob_target target = 0; name && target < BLOB_TARGET_COUNT; target++)
        if (text_equal(blob_target_name(target), name))
            return target;
    return BLOB_NATIVE_TARGET;
}

struct policy_request *command_line_request(struct host *host, const struct command_line *line,
                                            struct blob_use use)
{
    struct config config;
    if (!refuse_blob_options(host->report, line) ||
        !config_load(host, command_line_value(line, OPTION_CONFIG), &config))
        return NULL;
    struct policy_request *request = policy_request_new(host->arena, &config, use);
    request->flags = command_line_layer(host->arena, line);
    request->command = line->words;
    request->target = target_named(command_line_value(line, OPTION_TARGET));
    request->portable = command_line_has(line, OPTION_PORTABLE);
    request->strict = command_line_has(line, OPTION_STRICT);
    request->skips_defaults = command_line_has(line, OPTION_NO_DEFAULTS);
    request->other_names = command_line_subcommands(host->report);
    if (!read_overrides(host->report, line, request) || !read_labels(host->report, line, request))
        return NULL;
    if (line->command == COMMAND_BUBBLE || command_line_value(line, OPTION_BUBBLE))
        request->bubble =
            (struct bubble_request){command_line_value(line, OPTION_BUBBLE), false,
                                    line->positionals, !command_line_has(line, OPTION_NO_SYMLINKS)};
    else if (!read_positionals(host, &line->positionals, request) ||
             !read_mode(host->report, line, request))
        return NULL;
    return request;
}
