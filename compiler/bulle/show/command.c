/* bulle show: compiles as a run would, and prints instead of running. */
#include "compiler/bulle/show/command.h"
#include "compiler/bulle/show/summary.h"
#include "compiler/cli/policy_request.h"
#include "compiler/host/write.h"

static void show_policy(struct host *host, const struct command_line *line)
{
    struct compilation compilation;
    if (!compile(
            host,
            command_line_request(
                host, line, (struct blob_use){.is_only_examined = true, .keeps_provenance = true}),
            &compilation))
        return;
    struct summary summary = summary_start(host, &compilation);
    const char *older = command_line_value(line, OPTION_OLD_POLICY);
    if (command_line_has(line, OPTION_JSON) || (older && text_equal(older, "json"))) {
        json_print(host, summary_json(&summary));
        return;
    }
    if (command_line_has(line, OPTION_ALL) || older)
        summary_add_resolved(&summary);
    else
        summary_add_intent(&summary);
    write_output(host, &summary.text);
}

static void show_catalog(struct host *host, const struct command_line *line, const char *what)
{
    struct config config;
    struct buffer text = {.arena = host->arena};
    if (!config_load(host, command_line_value(line, OPTION_CONFIG), &config))
        return;
    if (text_equal(what, "profiles"))
        show_profiles(host, &config, &text);
    else if (text_equal(what, "resolvers"))
        show_resolvers(host, &text);
    else
        show_config(&config, &text);
    write_output(host, &text);
}

int command_show(struct host *host, struct command_line *line)
{
    const char *what = command_line_take_word(host->arena, line);
    if (!what || text_equal(what, "policy"))
        show_policy(host, line);
    else if (line->positionals.count || command_line_has(line, OPTION_JSON))
        report_error(host->report, NOWHERE, "\"show %s\" takes no argument, and has no JSON form",
                     what);
    else
        show_catalog(host, line, what);
    return 0;
}
