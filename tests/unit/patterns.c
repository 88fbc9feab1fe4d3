/* Reasoning about globs, against trying every short name. */
#include "compiler/model/patterns.h"

#include "stub/blob/names.h"
#include "stub/blob/names_index.h"
#include "tests/property/random.h"
#include "tests/unit/unit.h"

/* Globs of up to three of four letters. Two that overlap share a name of up to six of three. */
enum { GLOBS = 85, NAMES = 1093, SHORT_NAMES = 121, MOST_RECORDS = 4 };

static char globs[GLOBS][8], names[NAMES][8];

static void spell(size_t number, const char *letters, char *word)
{
    for (; number; number = (number - 1) / strlen(letters))
        *word++ = letters[(number - 1) % strlen(letters)];
}

static void spell_all(void)
{
    for (size_t i = 0; i < GLOBS; i++)
        spell(i, "Aa*?", globs[i]);
    for (size_t i = 0; i < NAMES; i++)
        spell(i, "AaB", names[i]);
}

static void check_pair(const char *a, const char *b)
{
    bool shared = false, shared_in_either_case = false, included = true;
    for (size_t i = 0; i < NAMES; i++) {
        if (!names_match(b, names[i], false))
            continue;
        shared |= names_match(a, names[i], false);
        included &= names_match(a, names[i], false);
        shared_in_either_case |= names_match(a, names[i], true);
    }
    if (patterns_overlap(a, b, false) != shared || patterns_include(a, b) > included ||
        patterns_overlap(a, b, true) < shared_in_either_case ||
        (!strpbrk(b, "*?") && patterns_include(a, b) != included))
        fail_msg("wrong about \"%s\" and \"%s\"", a, b);
}

static void pairs_of_globs_agree_with_brute_force(void **state)
{
    (void)state;
    spell_all();
    for (size_t i = 0; i < GLOBS; i++)
        for (size_t j = 0; j < GLOBS; j++)
            check_pair(globs[i], globs[j]);
}

static uint8_t *add_record(struct arena *arena, uint8_t *at, unsigned kind)
{
    const char *text = globs[1 + random_below(random_below(2) ? 20 : GLOBS - 1)];
    if (kind == BLOB_ENV_SET)
        text = text_concat(arena, text, "=1");
    at[0] = (uint8_t)kind;
    at[2] = kind == BLOB_ENV_WITHHOLD && random_below(2) ? BLOB_ENV_SECRET : 0;
    at[4] = (uint8_t)strlen(text);
    return (uint8_t *)stpcpy((char *)at + BLOB_RECORD_HEADER_SIZE, text) + 1;
}

/* The last record is always a PASS. */
static const struct item *some_environment(struct arena *arena, struct decoded *decoded)
{
    uint8_t *start = arena_allocate(arena, MOST_RECORDS, 32), *end = start;
    size_t count = 1 + random_below(MOST_RECORDS);
    for (size_t i = 1; i <= count; i++)
        end = add_record(arena, end, i == count ? BLOB_ENV_PASS : random_below(3));
    struct blob blob = {.sections[BLOB_ENVIRONMENT] = {start, end},
                        .counts[BLOB_ENVIRONMENT] = count};
    decoded_from_blob(arena, "random", &blob, decoded);
    return &decoded->sections[BLOB_ENVIRONMENT].items[count - 1];
}

static bool passes(const struct decoded *decoded, const char *name)
{
    struct blob_record decider;
    return names_decide(&decoded->blob, name, &decider) >= 0 && decider.kind == BLOB_ENV_PASS;
}

static void no_passed_name_is_overlooked(void **state)
{
    size_t within = 0, excluded = 0;
    spell_all();
    for (int round = 0; round < 20000; round++) {
        struct decoded own, other;
        struct blob_record decider;
        const struct item *pass = some_environment(unit_arena(state), &own);
        some_environment(unit_arena(state), &other);
        const char *glob = globs[1 + random_below(GLOBS - 1)];
        bool also = patterns_also_passed(unit_arena(state), &own, pass, &other),
             could = patterns_could_pass(&own, pass, glob);
        for (size_t i = 1; i < SHORT_NAMES; i++) {
            if (names_decide(&own.blob, names[i], &decider) < 0 ||
                decider.data != pass->record.data)
                continue;
            assert_true(!also || passes(&other, names[i]));
            assert_true(could || !names_match(glob, names[i], false));
            within += also;
            excluded += !could;
        }
    }
    assert_true(within > 1000 && excluded > 1000);
}

static void the_index_decides_as_the_records_do(void **state)
{
    struct arena *arena = unit_arena(state);
    spell_all();
    for (int round = 0; round < 2000; round++) {
        struct decoded decoded;
        struct blob_record decider;
        some_environment(arena, &decoded);
        struct names_index index = names_index_build(
            &decoded.blob, arena_allocate(arena, names_index_size(&decoded.blob), 1));
        for (size_t i = 0; i < SHORT_NAMES; i++) {
            const struct names_entry *entry = names_index_decide(&index, names[i]);
            assert_int_equal(entry ? (long)entry->position : -1,
                             names_decide(&decoded.blob, names[i], &decider));
        }
    }
}

UNIT_MAIN(UNIT(the_index_decides_as_the_records_do), UNIT(pairs_of_globs_agree_with_brute_force),
          UNIT(no_passed_name_is_overlooked))
