/* bulle bubble: bubble-agent's command line, on the one compiler and the one stub. */
#include "compiler/bulle/commands.h"
#include "compiler/bulle/show/summary.h"
#include "compiler/bulle/spawn/spawn.h"
#include "compiler/cli/policy_request.h"
#include "compiler/host/write.h"
#include "stub/blob/places.h"

static void choose_file(struct host *host, struct bubble_request *bubble)
{
    char usual[BLOB_PATH_SIZE] = "/nonexistent";
    if (bubble->file || (bubble->file = host_variable(host, "BUBBLE_AGENT_CONFIG_FILE")))
        return;
    places_locate(host->environment, BLOB_NATIVE_TARGET, BLOB_ROOT_CONFIG, usual);
    bubble->file = path_join(host->arena, usual, "bubble-agent/bubble-agent.conf");
    bubble->file_may_be_missing = true;
}

static text_list choose_command(struct host *host, const struct command_line *line)
{
    const char *program = command_line_value(line, OPTION_BIN);
    text_list words = {0};
    program = program ? program : host_variable(host, "BUBBLE_AGENT_BIN");
    LIST_PUSH(host->arena, &words, program ? program : "opencode");
    LIST_EACH (word, &line->words)
        LIST_PUSH(host->arena, &words, *word);
    return words;
}

int command_bubble(struct host *host, struct command_line *line)
{
    struct compilation compilation;
    bool is_dry = command_line_has(line, OPTION_DRY_RUN);
    struct policy_request *request = command_line_request(
        host, line, (struct blob_use){.is_only_examined = is_dry, .keeps_provenance = is_dry});
    if (!request)
        return 0;
    choose_file(host, &request->bubble);
    request->command = choose_command(host, line);
    if (!compile(host, request, &compilation))
        return 0;
    if (is_dry) {
        struct summary summary = summary_start(host, &compilation);
        summary_add_resolved(&summary);
        write_output(host, &summary.text);
    } else {
        struct spawn spawn = spawn_for(host->arena, line, &compilation.blob);
        spawn_exec(host, &spawn);
    }
    return 0;
}
