#include "compiler/bullec/depfile.h"

#include "compiler/host/write.h"

static void add_name(struct buffer *text, const char *name)
{
    for (; *name; name++) {
        buffer_add_text(text, *name == '$' ? "$" : strchr(" \t#:*?[]", *name) ? "\\" : "");
        buffer_add_char(text, *name);
    }
}

/* make has no way to spell some characters, and a name must never become a recipe. */
static bool can_name(const char *name)
{
    return !strpbrk(name, "\n\r;=|%\\()");
}

bool depfile_write(struct host *host, const char *path, const char *target)
{
    if (!can_name(target))
        return report_error(host->report, NOWHERE, "-MF: make cannot name the target %s", target);
    struct buffer text = {.arena = host->arena}, stand_ins = {.arena = host->arena};
    /* The built-in profiles and the filters are inside the compiler. */
    const char *compiler = host_sibling(host, "bullec");
    if (compiler)
        LIST_PUSH(host->arena, &host->inputs, compiler);
    text_list_sort(&host->inputs);
    add_name(&text, target);
    buffer_add_char(&text, ':');
    LIST_EACH (input, &host->inputs) {
        if (!can_name(*input)) {
            report_warning(host->report, NOWHERE, "make cannot name %s, so it is left out of %s",
                           *input, path);
            continue;
        }
        buffer_add_text(&text, " \\\n  ");
        add_name(&text, *input);
        /* An empty rule for each, so that make goes on when one is deleted. */
        add_name(&stand_ins, *input);
        buffer_add_text(&stand_ins, ":\n");
    }
    buffer_format(&text, "\n\n%s", buffer_text(&stand_ins));
    return write_file(host, path, text.bytes, text.size);
}
