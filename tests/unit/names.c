#include "stub/blob/names.h"

#include "tests/unit/unit.h"

#include <fnmatch.h>

/* The word with this number, counting through all words over three letters. */
static const char *spell(unsigned number, const char *letters, char *word)
{
    char *end = word;
    for (; number; number = (number - 1) / 3)
        *end++ = letters[(number - 1) % 3];
    *end = '\0';
    return word;
}

static void short_globs_agree_with_fnmatch(void **state)
{
    (void)state;
    enum { UP_TO_FIVE_LETTERS = 364 };
    char pattern[8], name[8];
    for (unsigned i = 0; i < UP_TO_FIVE_LETTERS; i++) {
        for (unsigned j = 0; j < UP_TO_FIVE_LETTERS; j++) {
            bool expected = fnmatch(spell(i, "A*?", pattern), spell(j, "ABa", name), 0) == 0;
            assert_int_equal(names_match(pattern, name, false), expected);
        }
    }
}

static void a_value_is_no_part_of_the_name(void **state)
{
    (void)state;
    assert_true(names_match("*_KEY", "A_KEY=x", false));
    assert_false(names_match("*_KEY", "A=B_KEY", false));
    assert_true(names_equal("A=1", "A=2"));
    assert_false(names_equal("A=1", "AB=1"));
}

static void case_is_ignored_only_on_request(void **state)
{
    (void)state;
    assert_true(names_match("*TOKEN*", "my_Token", true));
    assert_false(names_match("*TOKEN*", "my_Token", false));
}

UNIT_MAIN(UNIT(short_globs_agree_with_fnmatch), UNIT(a_value_is_no_part_of_the_name),
          UNIT(case_is_ignored_only_on_request))
