/* libFuzzer's way in. FUZZ_TARGET names the parser. */
#include "tests/fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *name = getenv("FUZZ_TARGET");
    const struct fuzz_target *target = fuzz_targets;
    while (name && target->name && !text_equal(target->name, name))
        target++;
    if (!name || !target->name)
        abort();
    fuzz_run(target, bytes, size);
    return 0;
}
