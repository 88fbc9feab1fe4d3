#include "compiler/model/sections.h"

#include "tests/unit/unit.h"

static void every_section_has_one_descriptor(void **state)
{
    (void)state;
    unsigned counts[BLOB_SECTION_COUNT] = {0};
    SECTION_EACH (type)
        counts[type->section]++;
    for (size_t section = 0; section < BLOB_SECTION_COUNT; section++)
        assert_int_equal(counts[section], 1);
}

static struct decoded with_port(struct arena *arena, unsigned port)
{
    struct writer *writer = ARENA_NEW(arena, struct writer);
    struct decoded decoded = {0};
    *writer = writer_start(arena);
    writer_add(writer, BLOB_PORTS, (struct blob_record){.value = port});
    decoded.blob.sections[BLOB_PORTS] = writer_span(writer, BLOB_PORTS);
    return decoded;
}

static size_t count_gains(struct arena *arena, struct decoded base, struct decoded candidate)
{
    struct comparison comparison = {arena, &base, .candidate = &candidate};
    section_compare(&(struct section_type){.section = BLOB_PORTS}, &comparison);
    return comparison.gains.count;
}

static void a_section_with_no_comparison_is_wider_whenever_it_differs(void **state)
{
    struct arena *arena = unit_arena(state);
    assert_int_equal(count_gains(arena, with_port(arena, 80), with_port(arena, 80)), 0);
    assert_int_equal(count_gains(arena, with_port(arena, 80), with_port(arena, 81)), 1);
    assert_int_equal(count_gains(arena, with_port(arena, 80), (struct decoded){0}), 1);
    assert_int_equal(count_gains(arena, (struct decoded){0}, with_port(arena, 80)), 1);
}

UNIT_MAIN(UNIT(every_section_has_one_descriptor),
          UNIT(a_section_with_no_comparison_is_wider_whenever_it_differs))
