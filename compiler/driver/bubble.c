/* bulle bubble: bubble-agent's command line, on the one compiler and the one stub. */
#include "compiler/driver/driver.h"
#include "compiler/driver/handover.h"
#include "compiler/host/write.h"
#include "compiler/show/view.h"
#include "stub/places.h"

/* A setting with no name was not asked for, so its file may be missing. */
static void choose_file(struct host *host, struct request *request)
{
    char usual[BLOB_PATH_SIZE] = "/nonexistent";
    const char *variable = host_variable(host, "BUBBLE_AGENT_CONFIG_FILE");
    places_locate(host->environment, BLOB_NATIVE_TARGET, BLOB_ROOT_CONFIG, usual);
    if (!layer_find(request->flags, SETTING_BUBBLE))
        LIST_PUSH(host->arena, &request->flags->settings,
                  (struct setting){
                      SETTING_BUBBLE, PLATFORM_ANY, variable ? "BUBBLE_AGENT_CONFIG_FILE" : NULL,
                      variable ? variable
                               : path_join(host->arena, usual, "bubble-agent/bubble-agent.conf"),
                      NOWHERE, request->flags});
}

static void choose_command(struct host *host, struct request *request)
{
    const char *program = layer_value(request->flags, SETTING_BIN);
    text_list words = {0};
    program = program ? program : host_variable(host, "BUBBLE_AGENT_BIN");
    LIST_PUSH(host->arena, &words, program ? program : "opencode");
    LIST_EACH (word, &request->words)
        LIST_PUSH(host->arena, &words, *word);
    request->words = words;
}

int driver_bubble(struct host *host, struct request *request)
{
    struct compilation compilation;
    bool dry = request_has(request, SETTING_DRY_RUN);
    choose_file(host, request);
    choose_command(host, request);
    if (!compile(host, request, dry ? PURPOSE_SHOW : PURPOSE_RUN, &compilation))
        return 0;
    if (dry) {
        struct view view = view_start(host, &compilation);
        view_add_resolved(&view);
        write_output(host, &view.text);
    } else {
        handover_execute(host,
                         &(struct handover){.blob = &compilation.blob, .flags = request->flags});
    }
    return 0;
}
