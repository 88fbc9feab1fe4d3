/* Replays the fuzzers' seeds. A file's name says whether its parser takes it. */
#include "tests/fuzz/targets.h"
#include "tests/unit/unit.h"

#include <glob.h>
#include <stdio.h>

static void replay(struct arena *arena, const struct fuzz_target *target, bool good)
{
    static char bytes[1 << 16];
    glob_t found;
    assert_int_equal(
        glob(text_format(arena, "testdata/fuzz/%s/%s*", target->name, good ? "good" : "bad"), 0,
             NULL, &found),
        0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = fopen(found.gl_pathv[i], "rb");
        assert_non_null(file);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        if (fuzz_run(target, bytes, size) != good)
            fail_msg("%s got the other verdict", found.gl_pathv[i]);
    }
    globfree(&found);
}

static void good_seeds_are_taken(void **state)
{
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
        replay(unit_arena(state), target, true);
}

static void bad_seeds_are_refused(void **state)
{
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
        replay(unit_arena(state), target, false);
}

UNIT_MAIN(UNIT(good_seeds_are_taken), UNIT(bad_seeds_are_refused))
