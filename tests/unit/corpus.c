/* Replays the fuzzers' seeds. A file's name says whether its parser takes it. The frozen blobs are
 * seeds too. */
#include "stub/blob/blob.h"
#include "tests/fuzz/audit_targets.h"
#include "tests/unit/unit.h"

#include <glob.h>
#include <stdio.h>

static const char frozen_blobs[] = "testdata/frozen/*.blob";

static struct source read_seed(const char *path)
{
    static char bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return (struct source){path, bytes, size, false};
}

static void replay(const struct fuzz_target *target, const char *pattern, bool good)
{
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct source seed = read_seed(found.gl_pathv[i]);
        if (fuzz_run(target, seed.text, seed.size) != good)
            fail_msg("%s got the other verdict", seed.name);
    }
    globfree(&found);
}

static void good_seeds_are_taken(void **state)
{
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
        replay(target, text_format(unit_arena(state), "testdata/fuzz/%s/good*", target->name),
               true);
    replay(&(struct fuzz_target){"blob", fuzz_blob}, frozen_blobs, true);
}

static void bad_seeds_are_refused(void **state)
{
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
        replay(target, text_format(unit_arena(state), "testdata/fuzz/%s/bad*", target->name),
               false);
}

static void every_section_has_a_frozen_blob(void **state)
{
    size_t counts[BLOB_SECTION_COUNT] = {0};
    glob_t found;
    (void)state;
    assert_int_equal(glob(frozen_blobs, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct source file = read_seed(found.gl_pathv[i]);
        struct blob blob;
        assert_true(
            blob_open(&blob, (const uint8_t *)file.text, file.size, &(struct blob_error){""}));
        for (enum blob_section section = 0; section < BLOB_SECTION_COUNT; section++)
            counts[section] += blob.counts[section];
    }
    globfree(&found);
    for (enum blob_section section = 0; section < BLOB_SECTION_COUNT; section++)
        if (!counts[section])
            fail_msg("no blob in testdata/frozen has the section %s", blob_section_tag(section));
}

UNIT_MAIN(UNIT(good_seeds_are_taken), UNIT(bad_seeds_are_refused),
          UNIT(every_section_has_a_frozen_blob))
