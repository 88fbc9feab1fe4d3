#include "grammar/shell/shell.h"

#include "tests/unit/unit.h"

/* Each command as [word,word]. */
static const char *outline(struct arena *arena, const struct shell_script *script)
{
    struct buffer out = {.arena = arena};
    LIST_EACH (command, &script->commands) {
        LIST_EACH (word, command)
            buffer_format(&out, "%c%s", word == command->items ? '[' : ',', word->text);
        buffer_add_char(&out, ']');
    }
    return buffer_text(&out);
}

static void check(struct arena *arena, const char *const pair[2], bool understood)
{
    struct shell_script script = shell_parse(arena, pair[0]);
    assert_string_equal(outline(arena, &script), pair[1]);
    assert_int_equal(script.understood, understood);
    assert_false(script.malformed);
}

static void literal_commands_are_understood(void **state)
{
    static const char *const cases[][2] = {
        {"a b&&c||d;e|f\ng", "[a,b][c][d][e][f][g]"},
        {"a 'b c'\"d\\\"\\e\"\\ f ''", "[a,b cd\"\\e f,]"},
        {"a#b #c; d\ne", "[a#b][e]"},
        {"a\\\nb '$(c)*'", "[ab,$(c)*]"},
        {"a; b do if c=d", "[a][b,do,if,c=d]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check(unit_arena(state), cases[i], true);
}

static void other_commands_are_still_seen(void **state)
{
    static const char *const cases[][2] = {
        {"A=1 a 2>b c <&-d", "[a,c,d]"},
        {"a \"$(b `c`)\"", "[c][b,][a,]"},
        {"if a; then (b) & fi", "[a][b]"},
        {"for x do a; done", "[for,x][a]"},
        {"a <<E\nb $(c)\nE\nd", "[c][a][d]"},
        {"a <<-'E'\n$(b)\n\tE\nc", "[a][c]"},
        {"a * &>b", "[a,*]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check(unit_arena(state), cases[i], false);
}

static void doubtful_text_is_malformed(void **state)
{
    static const char *const cases[] = {
        "'",        "\"",      "`",      "$(a",     "${a",           "(a",      "a >",
        "a <<E\nb", "a &>b c", "$'\\''", "${ a; }", "a <<$(b)\n\nc", "$(a <<E)"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct shell_script script = shell_parse(unit_arena(state), cases[i]);
        assert_true(script.malformed);
        assert_false(script.understood);
    }
}

static void nesting_is_bounded(void **state)
{
    static const char *const openers[] = {"$(", "${", "\"$(", "<(", "<<E\n$("};
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        struct buffer text = {.arena = unit_arena(state)};
        for (int level = 0; level < 20000; level++)
            buffer_add_text(&text, openers[i]);
        assert_true(shell_parse(text.arena, text.bytes).malformed);
    }
}

static void splitting_takes_one_plain_command(void **state)
{
    text_list words = {0};
    assert_true(shell_split(*state, "a 'b c' $d", NOWHERE, &words));
    assert_string_equal(text_join(unit_arena(state), &words, ","), "a,b c,$d");
    assert_false(shell_split(*state, "a | b", NOWHERE, &words));
    assert_false(shell_split(*state, "a >b", NOWHERE, &words));
}

UNIT_MAIN(UNIT(literal_commands_are_understood), UNIT(other_commands_are_still_seen),
          UNIT(doubtful_text_is_malformed), UNIT(nesting_is_bounded),
          UNIT(splitting_takes_one_plain_command))
