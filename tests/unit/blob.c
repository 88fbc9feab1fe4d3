/* The reader, on every small change to the frozen blob. Run from the top of the tree. */
#include "stub/blob/blob.h"

#include "stub/blob/sha256.h"
#include "tests/unit/unit.h"

#include <stdio.h>

static uint8_t frozen[16384];

static size_t load(void)
{
    FILE *file = fopen("testdata/frozen/format-1.blob", "rb");
    assert_non_null(file);
    size_t size = fread(frozen, 1, sizeof frozen, file);
    fclose(file);
    assert_in_range(size, 100, sizeof frozen - 1);
    return size;
}

static void repair_checksum(uint8_t *bytes, size_t size)
{
    sha256(bytes, size - BLOB_TRAILER_SIZE, bytes + size - BLOB_TRAILER_SIZE);
}

/* What the stub relies on, without checking, in a blob that the reader has accepted. */
static void assert_usable(const struct blob *blob)
{
    for (unsigned section = 0; section < BLOB_SECTION_COUNT; section++) {
        size_t count = 0;
        BLOB_EACH (record, blob, section) {
            assert_true(record.root < BLOB_ROOT_COUNT);
            assert_true(section == BLOB_FILTERS || strlen(record.data) == record.size);
            count++;
        }
        assert_int_equal(count, blob->counts[section]);
    }
    BLOB_EACH (rule, blob, BLOB_RULES)
        assert_true(*rule.data != '/' && !strstr(rule.data, "/../") && rule.flags & BLOB_READ);
    assert_true(blob->counts[BLOB_RULES] && blob->counts[BLOB_NETWORK] == 1);
    assert_true(blob_filter(blob, 1).size);
}

static bool accepts(uint8_t *copy, size_t size)
{
    struct blob blob;
    struct blob_error error = {""};
    bool accepted = blob_open(&blob, copy, size, &error);
    if (accepted)
        assert_usable(&blob);
    else
        assert_true(text_starts_with(error.message, "at offset "));
    free(copy);
    return accepted;
}

static void the_frozen_blob_is_accepted(void **state)
{
    (void)state;
    size_t size = load();
    assert_true(accepts(unit_exact_copy(frozen, size), size));
    assert_false(accepts(unit_exact_copy(frozen, size + 1), size + 1));
}

static void every_truncation_is_refused(void **state)
{
    (void)state;
    for (size_t size = load(); size--;)
        assert_false(accepts(unit_exact_copy(frozen, size), size));
}

static void every_flipped_byte_is_refused(void **state)
{
    (void)state;
    for (size_t size = load(), at = 0; at < size; at++) {
        uint8_t *copy = unit_exact_copy(frozen, size);
        copy[at] ^= (uint8_t)(1 << at % 8);
        assert_false(accepts(copy, size));
    }
}

static bool ends_a_section_after_the_filters(const struct blob *whole, const uint8_t *end)
{
    for (unsigned section = 0; section < BLOB_SECTION_COUNT; section++)
        if (whole->sections[section].end == end)
            return section >= BLOB_FILTERS;
    return false;
}

static void a_repaired_truncation_can_only_lose_provenance(void **state)
{
    (void)state;
    struct blob whole;
    assert_true(blob_open(&whole, frozen, load(), &(struct blob_error){""}));
    for (size_t size = BLOB_HEADER_SIZE + BLOB_TRAILER_SIZE; size < whole.size; size++) {
        uint8_t *copy = unit_exact_copy(frozen, size);
        copy[12] = (uint8_t)size;
        copy[13] = (uint8_t)(size >> 8);
        repair_checksum(copy, size);
        assert_int_equal(accepts(copy, size), ends_a_section_after_the_filters(
                                                  &whole, frozen + size - BLOB_TRAILER_SIZE));
    }
}

static void a_repaired_flip_is_refused_or_usable(void **state)
{
    (void)state;
    static const uint8_t masks[] = {0x01, 0x10, 0xFF};
    size_t size = load(), accepted = 0;
    for (size_t at = 0; at + BLOB_TRAILER_SIZE < size; at++) {
        for (size_t i = 0; i < COUNT_OF(masks); i++) {
            uint8_t *copy = unit_exact_copy(frozen, size);
            copy[at] = frozen[at] ^ masks[i];
            repair_checksum(copy, size);
            bool passed = accepts(copy, size);
            assert_false(passed && at < BLOB_HEADER_SIZE + BLOB_SECTION_HEADER_SIZE);
            accepted += passed;
        }
    }
    /* Otherwise the repair is broken, and nothing got past the checksum. */
    assert_true(accepted);
}

UNIT_MAIN(UNIT(the_frozen_blob_is_accepted), UNIT(every_truncation_is_refused),
          UNIT(every_flipped_byte_is_refused), UNIT(a_repaired_truncation_can_only_lose_provenance),
          UNIT(a_repaired_flip_is_refused_or_usable))
