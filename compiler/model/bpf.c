/* One machine serves both uses. A register holds a number, or a masked word of the call that is not
 * yet known; a jump on such a word takes each branch that the facts so far allow. */
#include "compiler/model/bpf.h"

enum { MEMORY_CELLS = 16, CALL_SIZE = BPF_WORD_COUNT * 4, MOST_STEPS = 20000 };

struct value {
    bool unknown;
    unsigned word;
    uint32_t bits; /* the number, or the mask on the word */
};

struct machine {
    struct value a, x, memory[MEMORY_CELLS];
    size_t next;
};

struct exploration {
    const struct blob_record *filter;
    struct bpf_facts facts;
    bpf_visitor *visit;
    void *context;
    size_t steps;
};

size_t bpf_length(const struct blob_record *filter)
{
    return filter->size / 8;
}

struct bpf_instruction bpf_instruction(const struct blob_record *filter, size_t index)
{
    const uint8_t *bytes = (const uint8_t *)filter->data + index * 8;
    return (struct bpf_instruction){(uint16_t)blob_number(bytes, 2), bytes[2], bytes[3],
                                    (uint32_t)blob_number(bytes + 4, 4)};
}

static bool is_valid_arithmetic(struct bpf_instruction in)
{
    unsigned operation = in.code & BPF_OPERATION;
    if (in.code & BPF_USES_X)
        return operation < BPF_NEG || operation == BPF_XOR;
    if (operation == BPF_LSH || operation == BPF_RSH)
        return in.operand < 32;
    return operation == BPF_DIV ? in.operand != 0 : operation <= BPF_NEG || operation == BPF_XOR;
}

static bool is_valid(struct bpf_instruction in, size_t after)
{
    unsigned rest = in.code & ~(unsigned)BPF_CLASS;
    switch (in.code > 0xFF ? ~0U : in.code & BPF_CLASS) {
    case BPF_LOAD:
    case BPF_LOAD_X:
        if (in.code == (BPF_LOAD | BPF_FROM_CALL))
            return in.operand < CALL_SIZE && in.operand % 4 == 0;
        return !rest || rest == BPF_FROM_LENGTH ||
               (rest == BPF_FROM_MEMORY && in.operand < MEMORY_CELLS);
    case BPF_STORE:
    case BPF_STORE_X:
        return !rest && in.operand < MEMORY_CELLS;
    case BPF_ARITHMETIC:
        return is_valid_arithmetic(in);
    case BPF_JUMP:
        if ((rest & BPF_OPERATION) == BPF_JA)
            return !rest && in.operand < after;
        return (rest & BPF_OPERATION) <= BPF_JSET && in.if_true < after && in.if_false < after;
    case BPF_RETURN:
        return !rest || rest == BPF_RETURNS_A;
    case BPF_MOVE:
        return !rest || rest == BPF_TO_A;
    default:
        return false;
    }
}

/* The kernel also wants every cell written before it is read, on every path. `unset` has, for each
 * instruction, the cells that some path to it leaves unwritten. Like the kernel, this counts
 * falling through a return as a path. */
static bool track_memory(struct bpf_instruction in, uint16_t *unset)
{
    unsigned class = in.code & BPF_CLASS;
    if (class == BPF_STORE || class == BPF_STORE_X)
        *unset &= (uint16_t) ~(1U << in.operand);
    if (class != BPF_JUMP) {
        unset[1] |= *unset;
    } else if (in.code == (BPF_JUMP | BPF_JA)) {
        unset[1 + in.operand] |= *unset;
    } else {
        unset[1 + in.if_true] |= *unset;
        unset[1 + in.if_false] |= *unset;
    }
    bool reads = class <= BPF_LOAD_X && (in.code & ~BPF_CLASS) == BPF_FROM_MEMORY;
    return !reads || !(*unset >> in.operand & 1);
}

long bpf_first_invalid(const struct blob_record *filter)
{
    uint16_t unset[BLOB_LONGEST_FILTER / 8 + 1] = {UINT16_MAX};
    size_t length = bpf_length(filter);
    for (size_t i = 0; i < length; i++) {
        struct bpf_instruction in = bpf_instruction(filter, i);
        if (!is_valid(in, length - i - 1) || !track_memory(in, unset + i) ||
            (i + 1 == length && (in.code & BPF_CLASS) != BPF_RETURN))
            return (long)i;
    }
    return -1;
}

bool bpf_allows(uint32_t result)
{
    uint32_t action = result & ~(uint32_t)BPF_DATA;
    return action == BPF_ALLOW || action == BPF_LOG;
}

bool bpf_may_allow(uint32_t result)
{
    uint32_t action = result & ~(uint32_t)BPF_DATA;
    return bpf_allows(result) || action == BPF_TRACE || action == BPF_NOTIFY;
}

void bpf_know(struct bpf_facts *facts, unsigned word, uint32_t value)
{
    facts->list[facts->count++] = (struct bpf_fact){word, UINT32_MAX, value, BPF_EQUAL, true};
}

/* The bits of a word that the facts fix. */
static uint32_t fixed_bits(const struct bpf_facts *facts, unsigned word, uint32_t *bits)
{
    uint32_t mask = *bits = 0;
    for (const struct bpf_fact *fact = facts->list; fact < facts->list + facts->count; fact++) {
        if (fact->word == word && fact->test == BPF_EQUAL && fact->holds) {
            mask |= fact->mask;
            *bits |= fact->value;
        }
    }
    return mask;
}

/* Whether the facts rule `claim` out. When in doubt they do not. */
static bool contradicts(const struct bpf_facts *facts, struct bpf_fact claim)
{
    uint32_t bits, fixed = fixed_bits(facts, claim.word, &bits) & claim.mask;
    uint64_t lowest = bits & fixed, highest = lowest | (claim.mask & ~fixed);
    for (const struct bpf_fact *fact = facts->list; fact < facts->list + facts->count; fact++) {
        if (fact->word != claim.word || fact->mask != claim.mask)
            continue;
        if (fact->test == claim.test && fact->value == claim.value)
            return fact->holds != claim.holds;
        if (fact->test == BPF_ABOVE && fact->holds && fact->value >= lowest)
            lowest = (uint64_t)fact->value + 1;
        if (fact->test == BPF_ABOVE && !fact->holds && fact->value < highest)
            highest = fact->value;
    }
    if (claim.test == BPF_ABOVE)
        return claim.holds ? highest <= claim.value : lowest > claim.value;
    if (!claim.holds)
        return lowest == claim.value && highest == claim.value;
    return claim.value < lowest || claim.value > highest || claim.value & ~claim.mask ||
           (claim.value ^ bits) & fixed;
}

static struct value number(uint32_t bits)
{
    return (struct value){.bits = bits};
}

static struct value load(const struct exploration *exploration, const struct machine *machine,
                         struct bpf_instruction in)
{
    uint32_t bits;
    switch (in.code & ~BPF_CLASS) {
    case BPF_FROM_CALL:
        if (fixed_bits(&exploration->facts, in.operand / 4, &bits) == UINT32_MAX)
            return number(bits);
        return (struct value){true, in.operand / 4, UINT32_MAX};
    case BPF_FROM_MEMORY:
        return machine->memory[in.operand];
    default:
        return number(in.code & BPF_FROM_LENGTH ? CALL_SIZE : in.operand);
    }
}

static uint32_t calculate(unsigned operation, uint32_t a, uint32_t b)
{
    const uint32_t results[] = {a + b, a - b, a * b,         b ? a / b : 0,
                                a | b, a & b, a << (b & 31), a >> (b & 31),
                                -a,    0,     a ^ b};
    return results[operation >> 4];
}

static bool proceed(struct exploration *exploration, struct machine machine);

static bool take_branch(struct exploration *exploration, struct machine machine,
                        struct bpf_fact fact, uint8_t distance)
{
    struct bpf_facts *facts = &exploration->facts;
    machine.next += distance;
    if (facts->count == BPF_MOST_FACTS)
        return false;
    facts->list[facts->count++] = fact;
    bool finished = proceed(exploration, machine);
    facts->count--;
    return finished;
}

/* Every test is put as "equal" or "above". `*inverted` is set if the jump tests its opposite. */
static struct bpf_fact test_of(unsigned operation, struct value a, uint32_t operand, bool *inverted)
{
    *inverted = operation == BPF_JSET;
    if (operation == BPF_JSET || (operation == BPF_JGE && !operand))
        return (struct bpf_fact){a.word, a.bits & operand, 0, BPF_EQUAL, true};
    return (struct bpf_fact){a.word, a.bits, operand - (operation == BPF_JGE),
                             operation == BPF_JEQ ? BPF_EQUAL : BPF_ABOVE, true};
}

enum progress { GO_ON, FINISHED, GAVE_UP };

static enum progress jump(struct exploration *exploration, struct machine *machine,
                          struct bpf_instruction in, struct value operand)
{
    unsigned operation = in.code & BPF_OPERATION;
    if (operation == BPF_JA) {
        machine->next += in.operand;
        return GO_ON;
    }
    if (operand.unknown)
        return GAVE_UP;
    bool inverted;
    struct bpf_fact fact = test_of(operation, machine->a, operand.bits, &inverted), opposite = fact;
    uint8_t if_holds = inverted ? in.if_false : in.if_true,
            if_not = inverted ? in.if_true : in.if_false;
    opposite.holds = false;
    bool holds = machine->a.unknown       ? contradicts(&exploration->facts, opposite)
                 : fact.test == BPF_EQUAL ? fact.mask == fact.value
                                          : fact.mask > fact.value;
    if (holds || !machine->a.unknown || contradicts(&exploration->facts, fact)) {
        machine->next += holds ? if_holds : if_not;
        return GO_ON;
    }
    return take_branch(exploration, *machine, fact, if_holds) &&
                   take_branch(exploration, *machine, opposite, if_not)
               ? FINISHED
               : GAVE_UP;
}

static enum progress finish(const struct exploration *exploration, struct value result)
{
    return !result.unknown &&
                   exploration->visit(exploration->context, &exploration->facts, result.bits)
               ? FINISHED
               : GAVE_UP;
}

static enum progress step(struct exploration *exploration, struct machine *machine)
{
    struct bpf_instruction in = bpf_instruction(exploration->filter, machine->next++);
    struct value operand = in.code & BPF_USES_X ? machine->x : number(in.operand);
    unsigned operation = in.code & BPF_OPERATION;
    switch (in.code & BPF_CLASS) {
    case BPF_LOAD:
    case BPF_LOAD_X:
        *(in.code & BPF_LOAD_X ? &machine->x : &machine->a) = load(exploration, machine, in);
        return GO_ON;
    case BPF_STORE:
    case BPF_STORE_X:
        machine->memory[in.operand] = in.code == BPF_STORE ? machine->a : machine->x;
        return GO_ON;
    case BPF_ARITHMETIC:
        if (operand.unknown || (machine->a.unknown && operation != BPF_AND))
            return GAVE_UP;
        if (operation == BPF_DIV && !operand.bits)
            return finish(exploration, number(BPF_KILL_THREAD));
        machine->a.bits = calculate(operation, machine->a.bits, operand.bits);
        return GO_ON;
    case BPF_JUMP:
        return jump(exploration, machine, in, operand);
    case BPF_RETURN:
        return finish(exploration, in.code & BPF_RETURNS_A ? machine->a : number(in.operand));
    default:
        *(in.code & BPF_TO_A ? &machine->a : &machine->x) =
            in.code & BPF_TO_A ? machine->x : machine->a;
        return GO_ON;
    }
}

static bool proceed(struct exploration *exploration, struct machine machine)
{
    enum progress progress = GO_ON;
    while (progress == GO_ON)
        progress = ++exploration->steps > MOST_STEPS ? GAVE_UP : step(exploration, &machine);
    return progress == FINISHED;
}

bool bpf_explore(const struct blob_record *filter, const struct bpf_facts *known,
                 bpf_visitor *visit, void *context)
{
    struct exploration exploration = {filter, *known, visit, context, 0};
    return proceed(&exploration, (struct machine){0});
}

static bool keep_result(void *context, const struct bpf_facts *facts, uint32_t result)
{
    (void)facts;
    *(uint32_t *)context = result;
    return true;
}

uint32_t bpf_run(const struct blob_record *filter, const uint32_t words[BPF_WORD_COUNT])
{
    struct bpf_facts facts = {0};
    uint32_t result = BPF_KILL_PROCESS;
    for (unsigned word = 0; word < BPF_WORD_COUNT; word++)
        bpf_know(&facts, word, words[word]);
    bpf_explore(filter, &facts, keep_result, &result);
    return result;
}
