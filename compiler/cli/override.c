/* -c KEY=VALUE: any key of [defaults], for one run. */
#include "compiler/cli/request.h"
#include "compiler/source/schema.h"

static const struct toml_node *parse_line(struct report *report, const char *text)
{
    struct source *source = ARENA_NEW(report->arena, struct source);
    *source = (struct source){"-c", text, strlen(text), false};
    return toml_parse(report, source);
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
    size_t before = flags->settings.count;
    if (!top || !schema_read(report, top, IN_DEFAULTS, flags))
        return false;
    for (size_t i = before; i < flags->settings.count; i++)
        flags->settings.items[i].where = NOWHERE;
    return true;
}
