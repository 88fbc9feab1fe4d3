/* A build tool: prints the C source of the tables in filters.h. */
#include "compiler/emit/filter_rules.h"

#include <linux/filter.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_OFFSET = 0, ARCHITECTURE_OFFSET = 4, FAMILY_OFFSET = 16, PROTOCOL_OFFSET = 32 };
enum { NOT_PERMITTED = 1, NOT_IMPLEMENTED = 38 };
enum { MOST_FILTERS = FILTER_TARGET_COUNT * FILTER_TRAIT_SETS * FILTER_RANGE_COUNT };

struct program {
    struct sock_filter code[512];
    size_t count;
};

struct collection {
    struct program programs[MOST_FILTERS];
    size_t count;
};

static void add(struct program *program, unsigned code, uint32_t operand, size_t if_true,
                size_t if_false)
{
    program->code[program->count++] =
        (struct sock_filter){(uint16_t)code, (uint8_t)if_true, (uint8_t)if_false, operand};
}

/* libseccomp cannot make an exception to a refusal, and takes far more instructions to refuse all
 * that lies around one. The distances count from the end of this test. */
static void add_route_socket_test(struct program *program, enum blob_target target,
                                  size_t to_allowed, size_t to_rest)
{
    int socket_call = seccomp_syscall_resolve_name_arch(filter_architecture(target), "socket");
    add(program, BPF_JMP | BPF_JEQ, (uint32_t)socket_call, 0, 6);
    /* The kernel ignores the family's upper half. The other filters refuse it all the same, and
     * one that did not would count as wider than they are. */
    add(program, BPF_LD | BPF_W | BPF_ABS, FAMILY_OFFSET + sizeof(uint32_t), 0, 0);
    add(program, BPF_JMP | BPF_JEQ, 0, 0, to_rest + 4);
    add(program, BPF_LD | BPF_W | BPF_ABS, FAMILY_OFFSET, 0, 0);
    add(program, BPF_JMP | BPF_JEQ, FILTER_NETLINK_FAMILY, 0, to_rest + 2);
    add(program, BPF_LD | BPF_W | BPF_ABS, PROTOCOL_OFFSET, 0, 0);
    add(program, BPF_JMP | BPF_JEQ, FILTER_ROUTE_PROTOCOL, to_allowed, to_rest);
}

/* Decides the recent and the unknown calls, x32's among them, and leaves the rest to what follows.
 */
static void add_preamble(struct program *program, const struct filter_draft *draft,
                         enum blob_target target)
{
    size_t left = 0;
    for (unsigned number = FILTER_FIRST_RECENT_CALL; number <= FILTER_LAST_CALL; number++)
        left += draft->refuses_recent[number];
    add(program, BPF_LD | BPF_W | BPF_ABS, NUMBER_OFFSET, 0, 0);
    if (draft->excepts_route_sockets)
        add_route_socket_test(program, target, left + 2, left + 8);
    add(program, BPF_JMP | BPF_JGE, FILTER_FIRST_RECENT_CALL, 0, left + 7);
    add(program, BPF_JMP | BPF_JGT, FILTER_LAST_CALL, left + 5, 0);
    for (unsigned number = FILTER_FIRST_RECENT_CALL; number <= FILTER_LAST_CALL; number++)
        if (draft->refuses_recent[number])
            add(program, BPF_JMP | BPF_JEQ, number, --left + 4, 0);
    add(program, BPF_LD | BPF_W | BPF_ABS, ARCHITECTURE_OFFSET, 0, 0);
    add(program, BPF_JMP | BPF_JEQ, filter_architecture(target), 0, 1);
    add(program, BPF_RET, SCMP_ACT_ALLOW, 0, 0);
    add(program, BPF_RET, SCMP_ACT_KILL_PROCESS, 0, 0);
    add(program, BPF_RET, SCMP_ACT_ERRNO(NOT_PERMITTED), 0, 0);
    add(program, BPF_RET, SCMP_ACT_ERRNO(NOT_IMPLEMENTED), 0, 0);
}

static bool add_export(struct program *program, scmp_filter_ctx context)
{
    FILE *file = tmpfile();
    if (!file)
        return false;
    size_t room = sizeof program->code / sizeof *program->code - program->count;
    bool exported = seccomp_export_bpf(context, fileno(file)) == 0 && fseek(file, 0, SEEK_SET) == 0;
    size_t count =
        exported ? fread(program->code + program->count, sizeof *program->code, room, file) : 0;
    program->count += count;
    fclose(file);
    return count > 0 && count < room;
}

static bool build(struct program *program, enum blob_target target, unsigned traits, unsigned abi)
{
    struct filter_draft draft = {.context = seccomp_init(SCMP_ACT_ALLOW)};
    /* As a tree, a filter costs a quarter as much to install as it does as a list. */
    draft.failed =
        !draft.context || seccomp_arch_remove(draft.context, SCMP_ARCH_NATIVE) != 0 ||
        seccomp_arch_add(draft.context, filter_architecture(target)) != 0 ||
        seccomp_attr_set(draft.context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS) != 0 ||
        seccomp_attr_set(draft.context, SCMP_FLTATR_CTL_OPTIMIZE, 2) != 0;
    filter_rules_add(&draft, traits, abi);
    *program = (struct program){0};
    add_preamble(program, &draft, target);
    bool built = !draft.failed && add_export(program, draft.context);
    seccomp_release(draft.context);
    return built;
}

static bool print_extent(struct collection *collection, enum blob_target target, unsigned traits,
                         unsigned abi)
{
    struct program *fresh = &collection->programs[collection->count], *same = collection->programs;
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
    for (const struct program *program = collection->programs;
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
