/* Paths as text, and the rights that cover them. */
#include "compiler/host/path.h"
#include "compiler/resolve/coverage.h"
#include "stub/blob/places.h"
#include "tests/unit/unit.h"

static void tidying(void **state)
{
    static const char *const cases[][2] = {{"/", "/"},
                                           {"//a/./b/", "/a/b"},
                                           {"/a/../..", "/"},
                                           {"a/..", ""},
                                           {"a/../..", ".."},
                                           {"../../a", "../../a"},
                                           {".", ""},
                                           {"", ""},
                                           {"/.../..a", "/.../..a"},
                                           {"a../../b", "b"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(path_tidy(unit_arena(state), cases[i][0]), cases[i][1]);
}

static void joining_and_splitting(void **state)
{
    struct arena *arena = unit_arena(state);
    assert_string_equal(path_join(arena, "/", "a"), "/a");
    assert_string_equal(path_join(arena, "", "a"), "a");
    assert_string_equal(path_join(arena, "/a", ""), "/a");
    assert_string_equal(path_join(arena, "/a", "/b"), "/b");
    assert_string_equal(path_parent(arena, "/a/b"), "/a");
    assert_string_equal(path_parent(arena, "/a"), "/");
    assert_string_equal(path_parent(arena, "a"), "");
    assert_string_equal(path_name("/a/b"), "b");
}

static void containment_goes_by_whole_parts(void **state)
{
    (void)state;
    assert_string_equal(places_below("/a", "/a/b/c"), "b/c");
    assert_string_equal(places_below("/a", "/a"), "");
    assert_string_equal(places_below("/", "/a"), "a");
    assert_false(path_within("/a", "/ab"));
    assert_false(path_within("/a/b", "/a"));
}

static void a_directory_sorts_next_to_its_contents(void **state)
{
    (void)state;
    static const char *const sorted[] = {"", "a", "a/b", "a/\xFF", "a b", "a-b", "a\xFF"};
    for (size_t i = 0; i < COUNT_OF(sorted); i++)
        for (size_t j = 0; j < COUNT_OF(sorted); j++)
            assert_int_equal(path_compare(sorted[i], sorted[j]) < 0, i < j);
}

static void a_root_is_absolute_and_never_climbs(void **state)
{
    (void)state;
    char path[BLOB_PATH_SIZE];
    assert_true(places_clean("//a/./b/", path));
    assert_string_equal(path, "/a/b");
    assert_false(places_clean("/a/../b", path));
    assert_false(places_clean("a", path));
    assert_false(places_clean(NULL, path));
}

static void rights_add_up_from_above(void **state)
{
    struct coverage coverage = {0};
    assert_int_equal(coverage_at(&coverage, "/a"), 0);
    coverage_add(unit_arena(state), &coverage, "/a", BLOB_READ);
    coverage_add(unit_arena(state), &coverage, "/a/b", BLOB_WRITE);
    assert_int_equal(coverage_at(&coverage, "/a/b/c"), BLOB_READ | BLOB_WRITE);
    assert_int_equal(coverage_at(&coverage, "/a/bc"), BLOB_READ);
    assert_int_equal(coverage_at(&coverage, "/ab") | coverage_at(&coverage, "/"), 0);
    coverage_add(unit_arena(state), &coverage, "/", BLOB_EXECUTE);
    assert_int_equal(coverage_at(&coverage, "/ab") & coverage_at(&coverage, "/"), BLOB_EXECUTE);
}

static void relative_paths_are_covered_too(void **state)
{
    struct coverage coverage = {0};
    coverage_add(unit_arena(state), &coverage, "a", BLOB_WRITE);
    assert_int_equal(coverage_at(&coverage, ""), 0);
    coverage_add(unit_arena(state), &coverage, "", BLOB_READ);
    assert_int_equal(coverage_at(&coverage, "a/b"), BLOB_READ | BLOB_WRITE);
    assert_int_equal(coverage_at(&coverage, "ab"), BLOB_READ);
}

UNIT_MAIN(UNIT(tidying), UNIT(joining_and_splitting), UNIT(containment_goes_by_whole_parts),
          UNIT(a_directory_sorts_next_to_its_contents), UNIT(a_root_is_absolute_and_never_climbs),
          UNIT(rights_add_up_from_above), UNIT(relative_paths_are_covered_too))
