/* The built-in profiles. profile_generator.c reads them at build time, so that no launch has to.
 * Each string is an offset into built_in_text, since a pointer would be relocated at each start. */
#pragma once

#include <stdint.h>

/* The parts of a struct setting. */
struct built_in_setting {
    uint16_t key, platform;
    uint32_t name, value;
    uint32_t line, offset, size;
};

struct built_in_profile {
    char name[16];
    uint32_t text, size; /* the file as it was written */
    uint32_t first_setting, setting_count;
};

/* The last has no name. */
extern const struct built_in_profile built_in_profiles[];
extern const struct built_in_setting built_in_settings[];
extern const char built_in_text[];
