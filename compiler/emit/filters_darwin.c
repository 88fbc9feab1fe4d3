/* A Mac has no libseccomp, so its compiler has no filters. */
#include "compiler/emit/filters.h"

#if defined(__APPLE__)

const uint8_t filter_bytes[1];
const struct filter_extent filter_extents[FILTER_TARGET_COUNT][FILTER_TRAIT_SETS]
                                         [FILTER_RANGE_COUNT];
const char filter_call_names[FILTER_TARGET_COUNT][FILTER_LAST_CALL + 1][FILTER_NAME_SIZE];

#endif
