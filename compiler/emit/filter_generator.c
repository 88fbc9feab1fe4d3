/* A build tool: prints the C source of the tables in filters.h. */
#include "compiler/emit/filter_program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILTERS = FILTER_TARGET_COUNT * FILTER_TRAIT_SETS * FILTER_RANGE_COUNT };

struct collection {
    struct filter_program programs[MOST_FILTERS];
    size_t count;
};

static bool build(struct filter_program *program, enum blob_target target, unsigned traits,
                  unsigned abi)
{
    struct filter_draft draft = {.context = seccomp_init(SCMP_ACT_ALLOW)};
    draft.failed = !draft.context || seccomp_arch_remove(draft.context, SCMP_ARCH_NATIVE) != 0 ||
                   seccomp_arch_add(draft.context, filter_architecture(target)) != 0;
    filter_rules_add(&draft, traits, abi);
    bool built = !draft.failed && filter_program_make(program, &draft, target);
    seccomp_release(draft.context);
    return built;
}

static bool print_extent(struct collection *collection, enum blob_target target, unsigned traits,
                         unsigned abi)
{
    struct filter_program *fresh = &collection->programs[collection->count],
                          *same = collection->programs;
    if (!build(fresh, target, traits, abi))
        return false;
    size_t offset = 0;
    for (; same->count != fresh->count || memcmp(same->code, fresh->code, sizeof same->code) != 0;
         same++)
        offset += same->count * sizeof *same->code;
    collection->count += same == fresh;
    printf("{%zu, %zu},", offset, fresh->count * sizeof *fresh->code);
    return true;
}

static bool print_extents(struct collection *collection)
{
    puts("const struct filter_extent filter_extents[][FILTER_TRAIT_SETS][FILTER_RANGE_COUNT] = {");
    for (unsigned target = 0; target < FILTER_TARGET_COUNT; target++) {
        puts("{");
        for (unsigned traits = 0; traits < FILTER_TRAIT_SETS; traits++) {
            printf("{");
            for (size_t range = 0; range < FILTER_RANGE_COUNT; range++)
                if (!print_extent(collection, target, traits, filter_first_abi(range)))
                    return false;
            puts("},");
        }
        puts("},");
    }
    puts("};");
    return true;
}

static void print_bytes(const struct collection *collection)
{
    puts("const uint8_t filter_bytes[] = {");
    for (const struct filter_program *program = collection->programs;
         program < collection->programs + collection->count; program++)
        for (size_t i = 0; i < program->count * sizeof *program->code; i++)
            printf("%u,%s", ((const uint8_t *)program->code)[i], i % 8 == 7 ? "\n" : "");
    puts("};");
}

static void print_names(void)
{
    puts("const char filter_call_names[][FILTER_LAST_CALL + 1][FILTER_NAME_SIZE] = {");
    for (unsigned target = 0; target < FILTER_TARGET_COUNT; target++) {
        puts("{");
        for (unsigned number = 0; number <= FILTER_LAST_CALL; number++) {
            char *known =
                seccomp_syscall_resolve_num_arch(filter_architecture(target), (int)number);
            printf("\"%s\",\n", number >= FILTER_FIRST_RECENT_CALL ? filter_recent_name(number)
                                : known                            ? known
                                                                   : "");
            free(known);
        }
        puts("},");
    }
    puts("};");
}

int main(void)
{
    static struct collection collection;
    /* The filters are for other kernels, so what this one supports must not matter. */
    seccomp_api_set(3);
    puts("#include \"compiler/emit/filters.h\"");
    if (!print_extents(&collection)) {
        fputs("libseccomp could not build a filter; version 2.5.2 or later is needed\n", stderr);
        return 1;
    }
    print_bytes(&collection);
    print_names();
    return fflush(stdout) != 0;
}
