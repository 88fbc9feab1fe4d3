/* The interpreter against the kernel, and the reasoning about filters against the interpreter. */
#include "compiler/emit/filters.h"
#include "compiler/model/calls.h"
#include "tests/property/random.h"
#include "tests/unit/unit.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST = 40, PROLOGUE = 5, MOST_CALLS = 20000, STOPPED = 4000, FILTER_MODE = 2 };
enum { LOAD_WORD = BPF_LOAD | BPF_FROM_CALL, IF_EQUAL = BPF_JUMP | BPF_JEQ };

struct program {
    struct bpf_instruction code[LONGEST];
    size_t length;
};

struct call {
    uint32_t words[BPF_WORD_COUNT];
    long result; /* or minus the error */
};

/* Shared with the child that makes the calls. */
static struct trial {
    bool installed;
    size_t count, made;
    struct call calls[MOST_CALLS];
} * trial;

/* Few values, so that comparisons come out both ways. */
static uint32_t some_number(void)
{
    static const uint32_t edges[] = {0, 1, 2, 3, 4, 31, 32, 33, 0x7FFFFFFF, 0x80000000, ~1U, ~0U};
    return random_below(8) ? RANDOM_OF(edges) : random_word();
}

static struct bpf_instruction plain(unsigned code, uint32_t operand)
{
    return (struct bpf_instruction){(uint16_t)code, 0, 0, operand};
}

static struct bpf_instruction some_jump(size_t after, unsigned source)
{
    unsigned operation = random_below(5) << 4;
    if (operation == BPF_JA)
        return plain(BPF_JUMP, random_below(after));
    size_t reach = after < 4 ? after : 4;
    return (struct bpf_instruction){(uint16_t)(BPF_JUMP | operation | source),
                                    (uint8_t)random_below(reach), (uint8_t)random_below(reach),
                                    some_number()};
}

static struct bpf_instruction some_arithmetic(unsigned source)
{
    static const unsigned operations[] = {BPF_ADD, BPF_SUB, BPF_MUL, BPF_DIV, BPF_OR,
                                          BPF_AND, BPF_LSH, BPF_RSH, BPF_NEG, BPF_XOR};
    unsigned operation = RANDOM_OF(operations);
    uint32_t operand = some_number();
    if (operation == BPF_LSH || operation == BPF_RSH)
        operand %= 32;
    return plain(BPF_ARITHMETIC | operation | (operation == BPF_NEG ? 0 : source),
                 operand + (operation == BPF_DIV && !operand));
}

/* A simple one is of the kind that bpf_explore can follow. */
static struct bpf_instruction some_instruction(size_t after, bool simple)
{
    static const uint32_t results[] = {BPF_ALLOW, BPF_ALLOW, BPF_ERRNO | 1, BPF_ERRNO | 13};
    static const unsigned moves[] = {
        BPF_STORE, BPF_STORE_X,         BPF_LOAD | BPF_FROM_MEMORY, BPF_LOAD_X | BPF_FROM_MEMORY,
        BPF_MOVE,  BPF_MOVE | BPF_TO_A, BPF_LOAD | BPF_FROM_LENGTH, BPF_LOAD_X | BPF_FROM_LENGTH};
    unsigned choice = random_below(simple ? 10 : 18);
    unsigned source = !simple && random_below(2) ? BPF_USES_X : 0;
    if (choice == 0 || !after)
        return plain(BPF_RETURN, RANDOM_OF(results));
    if (choice < 3)
        return plain(LOAD_WORD, 4 * (BPF_FIRST_ARGUMENT + random_below(simple ? 2 : 12)));
    if (choice < 7)
        return some_jump(after, source);
    if (choice < 8)
        return plain(BPF_ARITHMETIC | BPF_AND, some_number());
    if (choice < 10)
        return plain(RANDOM_OF(moves), 0);
    return choice < 12 ? plain(random_below(2), some_number()) : some_arithmetic(source);
}

/* Every call but getppid is allowed, so that the child can always finish. */
static struct program some_program(bool simple)
{
    struct program program = {{plain(LOAD_WORD, 0),
                               {IF_EQUAL, 1, 0, SYS_getppid},
                               plain(BPF_RETURN, BPF_ALLOW),
                               plain(LOAD_WORD, 4 * BPF_FIRST_ARGUMENT),
                               plain(BPF_STORE, 0)},
                              PROLOGUE + 4 + random_below(24)};
    for (size_t i = PROLOGUE; i < program.length; i++)
        program.code[i] = some_instruction(program.length - i - 1, simple);
    if (simple)
        return program;
    /* Shows a part of the accumulator as the error number. */
    program.code[program.length - 1] = plain(BPF_ARITHMETIC | BPF_RSH, random_below(3) * 11);
    program.code[program.length++] = plain(BPF_ARITHMETIC | BPF_AND, 0x7FF);
    program.code[program.length++] = plain(BPF_ARITHMETIC | BPF_OR, BPF_ERRNO);
    program.code[program.length++] = plain(BPF_RETURN | BPF_RETURNS_A, 0);
    return program;
}

static struct blob_record record_of(const struct program *program)
{
    return (struct blob_record){.data = (const char *)program->code, .size = program->length * 8};
}

static struct call some_call(uint32_t number)
{
    struct call call = {.words = {number, filter_architecture(BLOB_NATIVE_TARGET)}};
    for (size_t i = BPF_FIRST_ARGUMENT; i < BPF_WORD_COUNT; i++)
        call.words[i] = some_number();
    return call;
}

static bool install(const struct blob_record *filter)
{
    struct {
        unsigned short length;
        const void *code;
    } program = {(unsigned short)bpf_length(filter), filter->data};
    return prctl(PR_SET_SECCOMP, FILTER_MODE, &program, 0, 0) == 0;
}

static void make_call(struct call *call)
{
    uint64_t arguments[6];
    memcpy(arguments, call->words + BPF_FIRST_ARGUMENT, sizeof arguments);
    long result = syscall(call->words[BPF_NUMBER], arguments[0], arguments[1], arguments[2],
                          arguments[3], arguments[4], arguments[5]);
    call->result = result < 0 ? -errno : result;
}

static void start_trial(void)
{
    if (!trial)
        trial =
            mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(trial, MAP_FAILED);
    trial->installed = false;
    trial->count = trial->made = 0;
}

/* Returns the child's wait status. */
static int run_trial(const struct blob_record *backstop, const struct blob_record *filter)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        trial->installed = (!backstop || install(backstop)) && install(filter);
        for (; trial->installed && trial->made < trial->count; trial->made++)
            make_call(&trial->calls[trial->made]);
        syscall(SYS_exit_group, 0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void compare_trial(const struct blob_record *filter, int status, long if_allowed)
{
    assert_true(trial->installed);
    for (const struct call *call = trial->calls; call < trial->calls + trial->made; call++) {
        uint32_t answer = bpf_run(filter, call->words);
        assert_true(bpf_allows(answer) || (answer & BPF_ACTION) == BPF_ERRNO);
        assert_int_equal(call->result,
                         bpf_allows(answer) ? if_allowed : -(long)(answer & BPF_DATA));
    }
    assert_int_equal(WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                     trial->made < trial->count ? SIGSYS : 0);
    if (trial->made < trial->count)
        assert_int_equal(bpf_run(filter, trial->calls[trial->made].words) & BPF_ACTION, 0);
}

static void random_programs_run_as_in_the_kernel(void **state)
{
    (void)state;
    size_t compared = 0;
    for (int round = 0; round < 500; round++) {
        struct program program = some_program(false);
        struct blob_record filter = record_of(&program);
        assert_int_equal(bpf_first_invalid(&filter), -1);
        for (start_trial(); trial->count < 40; trial->count++)
            trial->calls[trial->count] = some_call(SYS_getppid);
        compare_trial(&filter, run_trial(NULL, &filter), getpid());
        compared += trial->made;
    }
    assert_true(compared > 15000);
}

static void damaged_programs_are_refused_as_by_the_kernel(void **state)
{
    (void)state;
    size_t verdicts[2] = {0};
    for (unsigned round = 0; round < 768; round++) {
        struct program program = some_program(false);
        struct blob_record filter = record_of(&program);
        struct bpf_instruction *victim =
            &program.code[PROLOGUE - 1 + random_below(program.length - PROLOGUE + 1)];
        if (round < 512)
            victim->code = (uint16_t)(round % 260);
        else
            victim->operand = some_number();
        if (round % 8 == 7)
            program.code[PROLOGUE - 1].operand = 1;
        start_trial();
        run_trial(NULL, &filter);
        assert_int_equal(bpf_first_invalid(&filter) < 0, trial->installed);
        verdicts[trial->installed]++;
    }
    assert_true(verdicts[false] > 100 && verdicts[true] > 100);
}

static void add_calls_to(uint32_t number)
{
    static const uint32_t telling[] = {0, 0, 0, 1, 2, 3, 10, 01000, 01001, 01003, 0x5412, 0x541C};
    const char *name = calls_name(BLOB_NATIVE_TARGET, number);
    /* The kernel hides the two probe calls from seccomp. */
    if (number == SYS_prctl || number == SYS_exit_group || strstr(name, "probe") || number == 335 ||
        number == 336)
        return;
    for (int i = 0; i < 32; i++) {
        struct call *call = &trial->calls[trial->count++];
        *call = some_call(number);
        for (size_t word = BPF_FIRST_ARGUMENT; word < BPF_WORD_COUNT; word++)
            call->words[word] = word % 2 ? !random_below(4) : RANDOM_OF(telling);
    }
}

/* Of two filters that give an error, the later one's is returned. So an earlier one that refuses
 * everything shows what ours allows, and none of these calls is ever carried out. */
static void stored_filters_run_as_in_the_kernel(void **state)
{
    (void)state;
    const struct program stop = {{plain(LOAD_WORD, 0),
                                  {IF_EQUAL, 2, 0, SYS_prctl},
                                  {IF_EQUAL, 1, 0, SYS_exit_group},
                                  plain(BPF_RETURN, BPF_ERRNO | STOPPED),
                                  plain(BPF_RETURN, BPF_ALLOW)},
                                 5};
    struct blob_record backstop = record_of(&stop);
    for (unsigned i = 0; i < FILTER_TRAIT_SETS * FILTER_RANGE_COUNT; i++) {
        struct blob_record filter = filter_for(BLOB_NATIVE_TARGET, i % FILTER_TRAIT_SETS,
                                               filter_first_abi(i / FILTER_TRAIT_SETS));
        start_trial();
        for (uint32_t number = 0; number < FILTER_LAST_CALL + 8; number++)
            add_calls_to(number);
        compare_trial(&filter, run_trial(&backstop, &filter), -STOPPED);
        assert_int_equal(trial->made, trial->count);
    }
}

struct search {
    struct call call;
    uint32_t result;
    size_t found;
};

static bool find_path(void *context, const struct bpf_facts *facts, uint32_t result)
{
    struct search *search = context;
    for (const struct bpf_fact *fact = facts->list; fact < facts->list + facts->count; fact++) {
        uint32_t bits = search->call.words[fact->word] & fact->mask;
        if ((fact->test == BPF_EQUAL ? bits == fact->value : bits > fact->value) != fact->holds)
            return true;
    }
    assert_int_equal(result, search->result);
    search->found++;
    return true;
}

static void exploring_misses_no_path(void **state)
{
    (void)state;
    size_t complete = 0;
    for (int round = 0; round < 60000; round++) {
        struct program program = some_program(round % 8);
        struct blob_record filter = record_of(&program);
        struct search search = {.call = some_call(SYS_getppid)};
        search.result = bpf_run(&filter, search.call.words);
        if (!bpf_explore(&filter, &(struct bpf_facts){0}, find_path, &search))
            continue;
        assert_int_equal(search.found, 1);
        complete++;
    }
    assert_true(complete > 40000);
}

static void no_gain_is_missed(void **state)
{
    size_t verdicts[2] = {0};
    for (int round = 0; round < 1000; round++) {
        struct program old = some_program(round % 8), new = old;
        size_t changed = PROLOGUE + random_below(4);
        new.code[changed] = some_instruction(new.length - changed - 1, true);
        struct blob_record before = record_of(&old), after = record_of(&new);
        text_list gained = calls_gained(unit_arena(state), BLOB_NATIVE_TARGET, &before, &after);
        bool reported = text_list_has(&gained, "getppid");
        verdicts[reported]++;
        for (int i = 0; i < 100 && !reported; i++) {
            struct call call = some_call(SYS_getppid);
            assert_true(bpf_allows(bpf_run(&before, call.words)) ||
                        !bpf_may_allow(bpf_run(&after, call.words)));
        }
    }
    assert_true(verdicts[false] > 100 && verdicts[true] > 100);
}

UNIT_MAIN(UNIT(random_programs_run_as_in_the_kernel),
          UNIT(damaged_programs_are_refused_as_by_the_kernel),
          UNIT(stored_filters_run_as_in_the_kernel), UNIT(exploring_misses_no_path),
          UNIT(no_gain_is_missed))
