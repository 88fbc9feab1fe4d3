/* The everyday command: compile in memory, and become the command. */
#include "compiler/bulle/commands.h"
#include "compiler/bulle/spawn/shipped.h"
#include "compiler/bulle/spawn/spawn.h"
#include "compiler/cli/help.h"
#include "compiler/cli/policy_request.h"
#include "compiler/emit/compile.h"
#include "stub/system/status.h"

static int ask_for_command(struct host *host, struct command_line *line,
                           const struct policy *policy)
{
    bool bare = !line->positionals.count && !line->flags.count;
    if (bare && text_equal(policy->profiles, "default"))
        help_for_command(host, line);
    report_error(host->report, NOWHERE, "no command: \"%s\" has no default_app", policy->profiles);
    report_hint(host->report, "give one after --, as in: bulle tool -- ls");
    return STATUS_USAGE;
}

/* These make a run into something else, which starts from profiles. */
static bool is_plain_run(struct host *host, const struct command_line *line)
{
    LIST_EACH (flag, &line->flags) {
        enum option_id id = flag->option->id;
        if (id == OPTION_SCRATCH || id == OPTION_SCRATCH_KEEP || id == OPTION_CARRY ||
            flag->option->topic == TOPIC_OLDER)
            return report_error(host->report, NOWHERE, "%s does not go with --blob",
                                flag->option->name);
    }
    return true;
}

static int run_shipped(struct host *host, const struct command_line *line)
{
    struct decoded shipped;
    const char *workspace = command_line_value(line, OPTION_DIRECTORY);
    if (!is_plain_run(host, line) || !shipped_load(host, line, workspace, &shipped))
        return 0;
    if (!line->words.count && !shipped.sections[BLOB_COMMAND].count)
        return report_error(host->report, NOWHERE,
                            "no command: %s stores none, so give one after --", shipped.name);
    struct spawn spawn = spawn_for(host->arena, line, &shipped.blob);
    spawn.command = line->words;
    spawn.workspace = workspace;
    spawn_enforce(host, spawn);
    return 0;
}

int command_run(struct host *host, struct command_line *line)
{
    if (command_line_value(line, OPTION_BLOB))
        return run_shipped(host, line);
    if (command_line_value(line, OPTION_OLD_POLICY))
        return command_show(host, line);
    if (command_line_has(line, OPTION_OLD_LIST) || command_line_value(line, OPTION_OLD_INSTALL))
        return command_profiles(host, line);
    if (command_line_has(line, OPTION_SCRATCH) || command_line_has(line, OPTION_SCRATCH_KEEP) ||
        command_line_value(line, OPTION_CARRY))
        return command_run_in_scratch(host, line);
    struct compilation compilation;
    struct blob_use use = {.is_launched_by_this_process = BLOB_NATIVE_TARGET != BLOB_MACOS};
    if (!compile(host, command_line_request(host, line, use), &compilation))
        return 0;
    if (!compilation.policy.command.count)
        return ask_for_command(host, line, &compilation.policy);
    struct spawn spawn = spawn_for(host->arena, line, &compilation.blob);
    if (spawn_prepare_first_run(host, &compilation))
        spawn_enforce(host, spawn);
    return 0;
}
