/* Lists a filter's instructions, naming the system calls that it compares against. */
#include "compiler/emit/filters.h"
#include "compiler/model/calls.h"

/* What the accumulator holds on entry to an instruction: a word of the call, or one of these. */
enum { NOT_REACHED = 0xFF, SOMETHING_ELSE = 0xFE };

static void flow(uint8_t *holds, size_t to, uint8_t word)
{
    holds[to] = holds[to] == NOT_REACHED || holds[to] == word ? word : SOMETHING_ELSE;
}

/* Jumps only go forward, so one pass settles it. */
static void trace_accumulator(const struct blob_record *filter, uint8_t *holds)
{
    memset(holds, NOT_REACHED, bpf_length(filter));
    holds[0] = SOMETHING_ELSE;
    for (size_t i = 0; i < bpf_length(filter); i++) {
        struct bpf_instruction in = bpf_instruction(filter, i);
        if (in.code == (BPF_JUMP | BPF_JA)) {
            flow(holds, i + 1 + in.operand, holds[i]);
        } else if ((in.code & BPF_CLASS) == BPF_JUMP) {
            flow(holds, i + 1 + in.if_true, holds[i]);
            flow(holds, i + 1 + in.if_false, holds[i]);
        } else if ((in.code & BPF_CLASS) != BPF_RETURN) {
            flow(holds, i + 1,
                 in.code == (BPF_LOAD | BPF_FROM_CALL) ? (uint8_t)(in.operand / 4)
                                                       : SOMETHING_ELSE);
        }
    }
}

static const char *load_text(struct arena *arena, struct bpf_instruction in)
{

    switch (in.code & ~BPF_CLASS) {
    case BPF_FROM_CALL:
        return calls_word(arena, in.operand / 4);
    case BPF_FROM_MEMORY:
        return text_format(arena, "M[%u]", in.operand);
    default:
        return in.code & BPF_FROM_LENGTH ? "len" : text_format(arena, "%#x", in.operand);
    }
}

static const char *operand_text(struct arena *arena, enum blob_target target,
                                struct bpf_instruction in, uint8_t holds)
{
    if (in.code & BPF_USES_X)
        return "x";
    if (holds == BPF_NUMBER && *calls_name(target, in.operand))
        return text_format(arena, "%u (%s)", in.operand, calls_name(target, in.operand));
    if (holds == BPF_ARCHITECTURE && in.operand == filter_architecture(target))
        return text_format(arena, "%#x (%s)", in.operand, blob_target_name(target));
    return text_format(arena, "%#x", in.operand);
}

static const char *instruction_text(struct arena *arena, enum blob_target target,
                                    struct bpf_instruction in, size_t next, uint8_t holds)
{
    static const char *const jumps[] = {"ja", "jeq", "jgt", "jge", "jset"};
    static const char *const sums[] = {"add", "sub", "mul", "div", "or", "and",
                                       "lsh", "rsh", "neg", "",    "xor"};
    switch (in.code & BPF_CLASS) {
    case BPF_LOAD:
    case BPF_LOAD_X:
        return text_format(arena, "%-4s %s", in.code & BPF_LOAD_X ? "ldx" : "ld",
                           load_text(arena, in));
    case BPF_STORE:
    case BPF_STORE_X:
        return text_format(arena, "%-4s M[%u]", in.code == BPF_STORE ? "st" : "stx", in.operand);
    case BPF_ARITHMETIC:
        return text_format(arena, "%-4s %s", sums[in.code >> 4],
                           operand_text(arena, target, in, SOMETHING_ELSE));
    case BPF_JUMP:
        if (in.code == (BPF_JUMP | BPF_JA))
            return text_format(arena, "ja   %04zu", next + in.operand);
        return text_format(arena, "%-4s %s ? %04zu : %04zu", jumps[in.code >> 4],
                           operand_text(arena, target, in, holds), next + in.if_true,
                           next + in.if_false);
    case BPF_RETURN:
        return text_concat(arena, "ret  ",
                           in.code & BPF_RETURNS_A ? "a" : calls_action(arena, in.operand));
    default:
        return in.code & BPF_TO_A ? "txa" : "tax";
    }
}

void calls_disassemble(struct buffer *text, enum blob_target target,
                       const struct blob_record *filter)
{
    uint8_t *holds = arena_allocate(text->arena, bpf_length(filter), 1);
    trace_accumulator(filter, holds);
    for (size_t i = 0; i < bpf_length(filter); i++)
        buffer_add_line(
            text, "  %04zu  %s", i,
            instruction_text(text->arena, target, bpf_instruction(filter, i), i + 1, holds[i]));
}
