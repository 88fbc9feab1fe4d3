/* -c KEY=VALUE: any key of [defaults], for one run. */
#include "compiler/merge/stages.h"
#include "compiler/source/schema.h"

static const struct toml_node *parse_line(struct report *report, const char *text)
{
    struct source *source = ARENA_NEW(report->arena, struct source);
    *source = (struct source){"-c", text, strlen(text), false};
    return toml_parse(report, source);
}

static bool read_assignment(struct report *report, const char *assignment, struct layer *layer)
{
    struct report silent = report_start(report->arena, "");
    const char *value = strchr(assignment, '=');
    if (!value || strchr(assignment, '\n'))
        return report_error(report, NOWHERE, "-c \"%s\": expected KEY=VALUE", assignment);
    /* A value that is not TOML is a string whose quotes the shell took. */
    const struct toml_node *top = parse_line(&silent, assignment);
    top =
        top ? top
            : parse_line(report, text_format(report->arena, "%.*s'''%s'''",
                                             (int)(value + 1 - assignment), assignment, value + 1));
    return top && schema_read(report, top, IN_DEFAULTS, layer);
}

const struct layer *merge_overrides(struct report *report, const struct request *request)
{
    struct layer *layer = layer_new(report->arena, LAYER_DEFAULTS, "--set", "");
    LIST_EACH (flag, &request->flags->settings)
        if (flag->key == SETTING_OVERRIDE && !read_assignment(report, flag->value, layer))
            return NULL;
    LIST_EACH (setting, &layer->settings)
        setting->where = NOWHERE;
    return layer;
}
