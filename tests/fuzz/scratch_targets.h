/* The targets for the files that are kept beside a scratch's clone, and for its LFS pointers. */
#pragma once

#include "tests/fuzz/targets.h"

bool fuzz_scratch_record(struct report *report, const struct source *source);
bool fuzz_scratch_journal(struct report *report, const struct source *source);
/* The input is the base's offset and size as a record has them, a form feed, and the archive. */
bool fuzz_scratch_archive(struct report *report, const struct source *source);
/* The input is small blobs as git prints them. It is taken if it has a pointer. */
bool fuzz_lfs_pointers(struct report *report, const struct source *source);
