#include "grammar/ssh/ssh.h"

#include "tests/unit/unit.h"

/* The arguments as KEYWORD[text], and then "!" if a line was refused. */
static const char *parse(struct arena *arena, const char *text)
{
    struct buffer out = {.arena = arena};
    ssh_argument_list arguments = {0};
    bool valid = ssh_parse(arena, text, &arguments);
    LIST_EACH (argument, &arguments)
        buffer_format(&out, "%s[%s]", argument->keyword, argument->text);
    buffer_add_text(&out, valid ? "" : "!");
    return buffer_text(&out);
}

static void lines_are_split_as_ssh_splits_them(void **state)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"# Include a\n\n  \tInclude b\r\nHost", "Include[b]"},
        {"Include a b\t c", "Include[a]Include[b]Include[c]"},
        {"include=a\nINCLUDE = b", "include[a]INCLUDE[b]"},
        {"Include a#b #c d", "Include[a#b]"},
        {"Include \"a b\"'\"c' d\\ e", "Include[a b\"c]Include[d e]"},
        {"Include \"a\\ b\" c\\*\\\\ \\\"", "Include[a\\ b]Include[c\\*\\]Include[\"]"},
        {"Include \xff\xfe", "Include[\xff\xfe]"},
        {"Include a \"b\nInclude c", "Include[c]!"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(parse(unit_arena(state), cases[i][0]), cases[i][1]);
}

UNIT_MAIN(UNIT(lines_are_split_as_ssh_splits_them))
