/* Text in a bubble's configuration that a shell or Docker would act on, and that is plain text
 * here. bubble-agent accepts it too, so it only draws a warning. */
#include "compiler/merge/bubble.h"

#include <fnmatch.h>

static const struct mistake {
    const char *glob; /* for a field as it is written, less its variables' values */
    bool in_paths, in_values;
    const char *message;
} mistakes[] = {
    {"*[ \t]#*", true, false, "\"#\" is part of this path; only a whole line can be a comment"},
    {"*[ \t]# *", false, true, "\"#\" is part of this value; only a whole line can be a comment"},
    {"\"*\"", true, true, "the quotes are kept as text; leave them out"},
    {"'*'", true, true, "the quotes are kept as text; leave them out"},
    {"*$[{(]*", true, true, "only $NAME and ${NAME} are expanded, with no fallback or command"},
    {"~[A-Za-z]*", true, false, "\"~\" is not expanded before a user's name; write the full path"},
    {"*:~/*", false, true, "\"~\" is expanded only at the start; write $HOME"},
    {"*\\**", true, false, "\"*\" is part of this path, and not a wildcard"},
    {"*:r[ow]", true, false,
     "what follows the third colon is part of the path; bind is writable, and ro-bind is not"},
};

static const char *written_text(struct arena *arena, const bubble_field *field)
{
    struct buffer text = {.arena = arena};
    LIST_EACH (part, field)
        buffer_add_text(&text, part->is_variable ? "$NAME" : part->text);
    return buffer_text(&text);
}

static const struct mistake *find_mistake(const char *text, bool is_value)
{
    for (const struct mistake *mistake = mistakes; mistake < mistakes + COUNT_OF(mistakes);
         mistake++)
        if ((is_value ? mistake->in_values : mistake->in_paths) &&
            fnmatch(mistake->glob, text, 0) == 0)
            return mistake;
    return NULL;
}

void bubble_warn_of_mistakes(struct bubble *bubble, const struct bubble_line *line,
                             bool sets_variable)
{
    const struct mistake *mistake = find_mistake(written_text(bubble->arena, &line->source), false);
    if (!mistake)
        mistake = find_mistake(written_text(bubble->arena, &line->destination), sets_variable);
    if (mistake)
        report_warning(bubble->host->report, line->where, "%s", mistake->message);
}
