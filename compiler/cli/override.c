/* -c KEY=VALUE: any key of [defaults], for one run. */
#include "compiler/cli/request.h"
#include "compiler/source/schema.h"

static const struct toml_node *parse_line(struct report *report, const char *text)
{
    struct source *source = ARENA_NEW(report->arena, struct source);
    *source = (struct source){"-c", text, strlen(text), false};
    return toml_parse(report, source);
}

/* The last setting wins, and an option outranks a default wherever it stands. */
static void insert_before_options(struct arena *arena, struct layer *flags, struct setting setting)
{
    size_t at = 0;
    while (at < flags->settings.count && !setting_is_option(&flags->settings.items[at]))
        at++;
    setting.where = NOWHERE;
    setting.layer = flags;
    LIST_PUSH(arena, &flags->settings, setting);
    memmove(flags->settings.items + at + 1, flags->settings.items + at,
            (flags->settings.count - at - 1) * sizeof setting);
    flags->settings.items[at] = setting;
}

bool request_override(struct report *report, const char *assignment, struct layer *flags)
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
    struct layer *read = layer_new(report->arena, LAYER_FLAGS, flags->name, flags->file);
    if (!top || !schema_read(report, top, IN_DEFAULTS, read))
        return false;
    LIST_EACH (setting, &read->settings)
        insert_before_options(report->arena, flags, *setting);
    return true;
}
