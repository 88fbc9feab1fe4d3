/* bulle show: compiles as a run would, and prints instead of running. */
#include "compiler/driver/driver.h"
#include "compiler/host/write.h"
#include "compiler/show/view.h"

static void show_policy(struct host *host, const struct request *request)
{
    struct compilation compilation;
    if (!compile(host, request, PURPOSE_SHOW, &compilation))
        return;
    struct view view = view_start(host, &compilation);
    const char *older = layer_value(request->flags, SETTING_OLD_POLICY);
    if (request_has(request, SETTING_JSON) || (older && text_equal(older, "json"))) {
        json_print(host, view_json(&view));
        return;
    }
    if (request_has(request, SETTING_ALL) || older)
        view_add_resolved(&view);
    else
        view_add_intent(&view);
    write_output(host, &view.text);
}

static void show_catalog(struct host *host, const struct request *request, const char *what)
{
    struct config config;
    struct buffer text = {.arena = host->arena};
    if (!config_load(host, layer_value(request->flags, SETTING_CONFIG), &config))
        return;
    if (text_equal(what, "profiles"))
        view_add_profiles(host, &config, &text);
    else if (text_equal(what, "resolvers"))
        view_add_resolvers(host, &text);
    else
        view_add_config(&config, &text);
    write_output(host, &text);
}

int driver_show(struct host *host, struct request *request)
{
    const char *what = request_take_word(host->arena, request);
    if (!what || text_equal(what, "policy"))
        show_policy(host, request);
    else if (request->positionals.count || request_has(request, SETTING_JSON))
        report_error(host->report, NOWHERE, "\"show %s\" takes no argument, and has no JSON form",
                     what);
    else
        show_catalog(host, request, what);
    return 0;
}
