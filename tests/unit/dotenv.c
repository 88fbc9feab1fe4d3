#include "grammar/dotenv/dotenv.h"

#include "tests/unit/unit.h"

/* The entries as NAME[value], or NULL. */
static const char *parse(struct report *report, const char *text)
{
    struct source source = {"values", text, strlen(text), true};
    struct buffer out = {.arena = report->arena};
    dotenv_list entries = {0};
    if (!dotenv_parse(report, &source, &entries))
        return NULL;
    LIST_EACH (entry, &entries)
        buffer_format(&out, "%s[%s]", entry->name, entry->value);
    return buffer_text(&out);
}

static void values(void **state)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"# note\n\nA=1\r\nB=", "A[1]B[]"},
        {"export A = two words  # note", "A[two words]"},
        {"export=1", "export[1]"},
        {"A=x#y=$HOME", "A[x#y=$HOME]"},
        {"A= # note", "A[]"},
        {"A=\"a\\n\\\"\\d\"", "A[a\n\"\\d]"},
        {"A='a\\n\r\nb' # note", "A[a\\n\nb]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *entries = parse(*state, cases[i][0]);
        assert_non_null(entries);
        assert_string_equal(entries, cases[i][1]);
    }
}

static void a_mistake_names_its_line_and_hides_it(void **state)
{
    static const char *const cases[] = {"hunter2",
                                        "=hunter2",
                                        "B=\"hunter2",
                                        "B='x' hunter2",
                                        "B hunter2",
                                        "export B=1 C=hunter2",
                                        "export B=1; export C=hunter2"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct report report = report_start(unit_arena(state), "test");
        assert_null(parse(&report, text_concat(report.arena, "A=1\n", cases[i])));
        assert_non_null(strstr(buffer_text(&report.text), "values:2:"));
        assert_null(strstr(buffer_text(&report.text), "hunter2"));
    }
}

static void what_a_shell_reads_otherwise_draws_a_warning(void **state)
{
    static const char *const cases[] = {"1 C=hunter2", "$HOME/hunter2", "${C}hunter2", "$(hunter2)",
                                        "~/hunter2",   "`hunter2`",     "hunter2 \\"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct report report = report_start(unit_arena(state), "test"), quoted = report;
        const char *expected = text_format(report.arena, "A[1]B[%s]", cases[i]);
        assert_string_equal(parse(&report, text_concat(report.arena, "export A=1\nB=", cases[i])),
                            expected);
        assert_non_null(strstr(buffer_text(&report.text), "values:2:3: warning"));
        assert_null(strstr(buffer_text(&report.text), "hunter2"));
        assert_string_equal(
            parse(&quoted, text_format(report.arena, "A=1\nexport B='%s'", cases[i])), expected);
        assert_string_equal(buffer_text(&quoted.text), "");
    }
}

UNIT_MAIN(UNIT(values), UNIT(a_mistake_names_its_line_and_hides_it),
          UNIT(what_a_shell_reads_otherwise_draws_a_warning))
