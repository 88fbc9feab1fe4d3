#include "stub/system/containers/table.h"

#include "tests/unit/unit.h"

static void every_key_keeps_its_own_value(void **state)
{
    enum { COUNT = 20000 };
    struct arena *arena = unit_arena(state);
    struct table table = {0};
    assert_null(table_find(&table, "", 0));
    for (size_t i = 0; i < COUNT; i++)
        *(size_t *)table_value(arena, &table, text_format(arena, "/d/%zu", i), sizeof i) = i;
    assert_int_equal(table.count, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        const char *key = text_format(arena, "/d/%zu/below", i);
        assert_null(table_find(&table, key, strlen(key)));
        assert_int_equal(*(size_t *)table_find(&table, key, strlen(key) - strlen("/below")), i);
    }
}

static void keys_of_zero_bytes_differ_by_length_alone(void **state)
{
    enum { LONGEST = 24 };
    char *keys[LONGEST + 1];
    struct table table = {0};
    for (size_t size = 0; size <= LONGEST; size++) {
        keys[size] = unit_exact_copy((const char[LONGEST]){0}, size);
        void **value = table_enter(unit_arena(state), &table, keys[size], size);
        assert_null(*value);
        *value = keys[size];
    }
    for (size_t size = 0; size <= LONGEST; size++)
        assert_ptr_equal(table_find(&table, keys[LONGEST], size), keys[size]);
    for (size_t size = 0; size <= LONGEST; size++)
        free(keys[size]);
}

UNIT_MAIN(UNIT(every_key_keeps_its_own_value), UNIT(keys_of_zero_bytes_differ_by_length_alone))
