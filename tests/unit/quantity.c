#include "grammar/quantity/quantity.h"

#include "tests/unit/unit.h"

#define MOST (1ULL << 62)

struct example {
    enum quantity_unit unit;
    const char *text;
    uint64_t value;
};

static void assert_parses(struct example example)
{
    uint64_t value;
    char *text = unit_exact_copy(example.text, strlen(example.text) + 1);
    if (!quantity_parse(text, example.unit, MOST, &value) || value != example.value)
        fail_msg("misread \"%s\"", example.text);
    free(text);
}

static void assert_refused(enum quantity_unit unit, const char *const *texts)
{
    for (uint64_t value; *texts; texts++) {
        char *text = unit_exact_copy(*texts, strlen(*texts) + 1);
        if (quantity_parse(text, unit, MOST, &value))
            fail_msg("accepted \"%s\"", *texts);
        free(text);
    }
}

#define REFUSED(unit, ...) assert_refused(unit, (const char *[]){__VA_ARGS__, NULL})

static void every_spelling_is_read(void **state)
{
    static const struct example examples[] = {{QUANTITY_MILLISECONDS, "1h30m", 5400000},
                                              {QUANTITY_MILLISECONDS, "1.5s", 1500},
                                              {QUANTITY_MILLISECONDS, ".5m1ms", 30001},
                                              {QUANTITY_MILLISECONDS, "2000\xC2\xB5s", 2},
                                              {QUANTITY_MILLISECONDS, "0s", 0},
                                              {QUANTITY_SECONDS, "5m", 300},
                                              {QUANTITY_BYTES, "100", 100},
                                              {QUANTITY_BYTES, "100B", 100},
                                              {QUANTITY_BYTES, "2kb", 2048},
                                              {QUANTITY_BYTES, "512 M", 512 << 20},
                                              {QUANTITY_BYTES, "1.5GiB", 3ULL << 29},
                                              {QUANTITY_BYTES, "4096P", MOST},
                                              {QUANTITY_PERCENT, "200%", 200},
                                              {QUANTITY_COUNT, "010", 10}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_parses(examples[i]);
}

/* Rounding down would turn a tiny limit into none. */
static void a_fraction_of_the_unit_rounds_up(void **state)
{
    (void)state;
    assert_parses((struct example){QUANTITY_MILLISECONDS, "0.001ns", 1});
    assert_parses((struct example){QUANTITY_SECONDS, "1001ms", 2});
    assert_parses((struct example){QUANTITY_BYTES, "0.1", 1});
}

static void malformed_values_are_refused(void **state)
{
    (void)state;
    for (enum quantity_unit unit = 0; unit <= QUANTITY_COUNT; unit++)
        REFUSED(unit, "", " ", ".", "-1", "+1", "1e3", "0x10", " 1", "1 ", "1\n", "1,5", "\xFF");
    REFUSED(QUANTITY_MILLISECONDS, "30", "s", "1d", "1h30", "1.s", "1 s", "1S", "-1s", "1\xC2");
    REFUSED(QUANTITY_BYTES, "G", "1X", "1G1M", "1GG", "1iB", "1G ", "50%");
    REFUSED(QUANTITY_PERCENT, "50", "%", "1.5%", "50%%");
    REFUSED(QUANTITY_COUNT, "1.5", "1K", "5%");
}

static void nothing_wraps_round(void **state)
{
    uint64_t value;
    (void)state;
    REFUSED(QUANTITY_BYTES, "4097P", "16384P", "9999999999999999999P", "18446744073709551617");
    REFUSED(QUANTITY_MILLISECONDS, "9999999999999999999h", "4611686018427387904ms1ns");
    REFUSED(QUANTITY_COUNT, "4611686018427387905", "340282366920938463463374607431768211457");
    assert_true(quantity_parse("1m", QUANTITY_SECONDS, 60, &value));
    assert_false(quantity_parse("1m1ns", QUANTITY_SECONDS, 60, &value));
}

static void what_is_printed_reads_back(void **state)
{
    static const uint64_t values[] = {0, 1, 999, 1000, 1024, 1536, 3600000, MOST - 1, MOST};
    for (enum quantity_unit unit = 0; unit <= QUANTITY_COUNT; unit++)
        for (size_t i = 0; i < COUNT_OF(values); i++)
            assert_parses((struct example){
                unit, quantity_format(unit_arena(state), values[i], unit), values[i]});
    assert_string_equal(quantity_format(unit_arena(state), 5400, QUANTITY_SECONDS), "1h30m");
    assert_string_equal(quantity_format(unit_arena(state), 3ULL << 29, QUANTITY_BYTES), "1536M");
}

UNIT_MAIN(UNIT(every_spelling_is_read), UNIT(a_fraction_of_the_unit_rounds_up),
          UNIT(malformed_values_are_refused), UNIT(nothing_wraps_round),
          UNIT(what_is_printed_reads_back))
