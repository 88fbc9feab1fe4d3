/* Repeatable random numbers. SEED in the environment chooses another sequence. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline uint32_t random_word(void)
{
    static uint64_t state;
    if (!state) {
        const char *seed = getenv("SEED");
        seed = seed ? seed : "1";
        printf("# SEED=%s\n", seed);
        fflush(stdout);
        state = strtoull(seed, NULL, 10) * 2 + 1;
    }
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

static inline uint32_t random_below(size_t limit)
{
    return (uint32_t)((uint64_t)random_word() * limit >> 32);
}

#define RANDOM_OF(array) ((array)[random_below(sizeof(array) / sizeof *(array))])
