#include "grammar/entry/entry.h"

#include "tests/unit/unit.h"

/* Text as it is, a glob as <*>, and a variable as <NAME> or <NAME|fallback>. */
static void describe(struct buffer *out, const struct entry_part *part)
{
    for (; part; part = part->next) {
        buffer_format(out, "%s%s%s", part->kind == ENTRY_TEXT ? "" : "<", part->text,
                      part->has_fallback ? "|" : "");
        describe(out, part->fallback);
        buffer_add_text(out, part->kind == ENTRY_TEXT ? "" : ">");
    }
}

static void assert_parts(void **state, const struct entry_syntax *syntax, const char *expected)
{
    struct buffer out = {.arena = unit_arena(state)};
    describe(&out, syntax->parts);
    assert_string_equal(buffer_text(&out), expected);
}

static void paths(void **state)
{
    static const char *const cases[][2] = {
        {"~", "<HOME>"},          {"~/a~", "<HOME>/a~"},
        {"$A/${B}c", "<A>/<B>c"}, {"${A:-${B:-~/x}}/y", "<A|<B|<HOME>/x>>/y"},
        {"${A:-}", "<A|>"},       {"/a*/b", "/a<*>/b"},
        {"/$$a$*}$", "/$a*}$"},   {"/a:b?+", "/a:b?+"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct entry_syntax syntax;
        assert_true(entry_parse(*state, cases[i][0], NOWHERE, &syntax));
        assert_false(syntax.optional || syntax.create || syntax.resolver);
        assert_parts(state, &syntax, cases[i][1]);
    }
}

static void markers_and_resolvers(void **state)
{
    struct entry_syntax syntax;
    assert_true(entry_parse(*state, "?+~/a/", NOWHERE, &syntax));
    assert_true(syntax.optional && syntax.create);
    assert_parts(state, &syntax, "<HOME>/a/");
    assert_true(entry_parse(*state, "?which:git", NOWHERE, &syntax));
    assert_true(syntax.optional && !syntax.create);
    assert_string_equal(syntax.resolver, "which");
    assert_parts(state, &syntax, "git");
}

static void mistakes(void **state)
{
    static const char *const cases[] = {"",   "?",   "which:", "~a",  "/**",
                                        "${", "${A", "${A:-x", "${1}"};
    struct entry_syntax syntax;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct report report = report_start(unit_arena(state), "test");
        assert_false(entry_parse(&report, cases[i], NOWHERE, &syntax));
        assert_int_equal(report.errors, 1);
    }
}

static void a_value_has_only_variables_and_is_never_shown(void **state)
{
    struct report *report = *state;
    struct entry_syntax syntax;
    assert_true(entry_parse_value(report, "?http:**$A", NOWHERE, &syntax));
    assert_parts(state, &syntax, "?http:**<A>");
    assert_false(entry_parse_value(report, "hunter2${", NOWHERE, &syntax));
    assert_null(strstr(buffer_text(&report->text), "hunter2"));
}

UNIT_MAIN(UNIT(paths), UNIT(markers_and_resolvers), UNIT(mistakes),
          UNIT(a_value_has_only_variables_and_is_never_shown))
