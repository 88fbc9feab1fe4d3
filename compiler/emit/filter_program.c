/* A filter only jumps forward, so the program is written from its end, and each jump's targets are
 * known by then. A label is the number of instructions from one to the end, itself included. */
#include "compiler/emit/filter_program.h"

#include <stdio.h>

enum { NUMBER_OFFSET = 0, ARCHITECTURE_OFFSET = 4, FAMILY_OFFSET = 16, PROTOCOL_OFFSET = 32 };
enum { NOT_PERMITTED = 1, NOT_IMPLEMENTED = 38 };
enum { LOAD = BPF_LD | BPF_W | BPF_ABS, LONGEST_CHAIN = 3, WIDEST_CHAIN = 64 };

struct writer {
    struct filter_program exported, reversed;
    size_t copies[FILTER_MOST_INSTRUCTIONS]; /* the label of each exported instruction, or 0 */
    size_t allow, refuse, unknown;
    bool failed;
};

/* Neighbouring calls that are decided at one label. */
struct call_range {
    unsigned first, last;
    size_t label;
};

static size_t add(struct writer *writer, struct sock_filter instruction)
{
    struct filter_program *program = &writer->reversed;
    if (program->count == FILTER_MOST_INSTRUCTIONS)
        writer->failed = true;
    else
        program->code[program->count++] = instruction;
    return program->count;
}

static size_t add_return(struct writer *writer, uint32_t action)
{
    for (size_t i = 0; i < writer->reversed.count; i++)
        if (writer->reversed.code[i].code == BPF_RET && writer->reversed.code[i].k == action)
            return i + 1;
    return add(writer, (struct sock_filter)BPF_STMT(BPF_RET, action));
}

static size_t add_jump(struct writer *writer, unsigned test, uint32_t operand, size_t if_true,
                       size_t if_false)
{
    size_t to_true = writer->reversed.count - if_true, to_false = writer->reversed.count - if_false;
    writer->failed |= to_true > UINT8_MAX || to_false > UINT8_MAX;
    return add(writer, (struct sock_filter){(uint16_t)(BPF_JMP | test), (uint8_t)to_true,
                                            (uint8_t)to_false, operand});
}

static size_t add_statement(struct writer *writer, uint16_t code, uint32_t operand, size_t next)
{
    uint32_t distance = (uint32_t)(writer->reversed.count - next);
    if (distance)
        add(writer, (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, distance));
    return add(writer, (struct sock_filter)BPF_STMT(code, operand));
}

static size_t add_load_and_test(struct writer *writer, uint32_t offset, uint32_t value,
                                size_t if_equal, size_t if_not)
{
    return add_statement(writer, LOAD, offset, add_jump(writer, BPF_JEQ, value, if_equal, if_not));
}

/* Given a mask of 32 bits, libseccomp still loads the argument's high half, clears it, and compares
 * it with zero. That always holds. */
static bool starts_empty_test(const struct sock_filter *in)
{
    return in[0].code == LOAD && in[1].code == (BPF_ALU | BPF_AND) && !in[1].k &&
           in[2].code == (BPF_JMP | BPF_JEQ) && !in[2].k && in[3 + in[2].jt].code == LOAD;
}

/* Copies an exported instruction, and all that it leads to. */
static size_t copy(struct writer *writer, size_t index)
{
    struct sock_filter in = writer->exported.code[index];
    size_t *label = &writer->copies[index], next = index + 1;
    if (*label)
        return *label;
    if (in.code == BPF_RET)
        return *label = add_return(writer, in.k);
    if (in.code == (BPF_JMP | BPF_JA))
        return *label = copy(writer, next + in.k);
    if (starts_empty_test(&writer->exported.code[index]))
        return *label = copy(writer, index + 3 + writer->exported.code[index + 2].jt);
    if (BPF_CLASS(in.code) != BPF_JMP)
        return *label = add_statement(writer, in.code, in.k, copy(writer, next));
    size_t if_true = copy(writer, next + in.jt), if_false = copy(writer, next + in.jf);
    return *label = add_jump(writer, in.code, in.k, if_true, if_false);
}

/* Runs libseccomp's filter for one call, up to where it returns or first loads an argument. */
static size_t find_decision(struct writer *writer, uint32_t architecture, uint32_t number)
{
    uint32_t loaded = 0;
    for (size_t index = 0;; index++) {
        struct sock_filter in = writer->exported.code[index];
        if (in.code == LOAD && in.k <= ARCHITECTURE_OFFSET) {
            loaded = in.k == NUMBER_OFFSET ? number : architecture;
        } else if (in.code == (BPF_JMP | BPF_JA)) {
            index += in.k;
        } else if (in.code == (BPF_JMP | BPF_JEQ)) {
            index += loaded == in.k ? in.jt : in.jf;
        } else if (in.code == (BPF_JMP | BPF_JGT)) {
            index += loaded > in.k ? in.jt : in.jf;
        } else if (in.code == (BPF_JMP | BPF_JGE)) {
            index += loaded >= in.k ? in.jt : in.jf;
        } else {
            writer->failed |= in.code != LOAD && in.code != BPF_RET;
            return index;
        }
    }
}

/* libseccomp cannot make an exception to a refusal, and takes far more instructions to refuse all
 * that lies around one. */
static size_t add_route_socket_test(struct writer *writer, size_t rest)
{
    size_t next =
        add_load_and_test(writer, PROTOCOL_OFFSET, FILTER_ROUTE_PROTOCOL, writer->allow, rest);
    next = add_load_and_test(writer, FAMILY_OFFSET, FILTER_NETLINK_FAMILY, next, rest);
    /* The kernel ignores the family's upper half. The other filters refuse it all the same, and
     * one that did not would count as wider than they are. */
    return add_load_and_test(writer, FAMILY_OFFSET + sizeof(uint32_t), 0, next, rest);
}

/* Adds the decision for each call, and lists the calls that are not simply allowed. */
static size_t add_decisions(struct writer *writer, const struct filter_draft *draft,
                            uint32_t architecture, struct call_range *ranges)
{
    unsigned socket_call = (unsigned)seccomp_syscall_resolve_name_arch(architecture, "socket");
    size_t count = 0;
    for (unsigned number = 0; number <= FILTER_LAST_CALL; number++) {
        size_t label = draft->refuses_recent[number] ? writer->refuse : writer->allow;
        if (number < FILTER_FIRST_RECENT_CALL)
            label = copy(writer, find_decision(writer, architecture, number));
        if (number == socket_call && draft->excepts_route_sockets)
            label = add_route_socket_test(writer, label);
        if (count && ranges[count - 1].label == label && ranges[count - 1].last + 1 == number)
            ranges[count - 1].last = number;
        else if (label != writer->allow)
            ranges[count++] = (struct call_range){number, number, label};
    }
    /* x32's calls are among the unknown ones. */
    ranges[count] = (struct call_range){FILTER_LAST_CALL + 1, UINT32_MAX, writer->unknown};
    return count + 1;
}

/* A search for the loaded number, which is known to be at least `lowest`. It halves the numbers up
 * to `end`, and not the ranges, so that most calls are decided in few steps. */
static size_t add_search(struct writer *writer, const struct call_range *ranges, size_t count,
                         unsigned lowest, unsigned end)
{
    if (!count)
        return writer->allow;
    if (count > LONGEST_CHAIN || (count > 1 && end - lowest > WIDEST_CHAIN)) {
        size_t half = 1;
        while (half + 1 < count && ranges[half].first + ranges[half + 1].first < lowest + end)
            half++;
        size_t above = add_search(writer, ranges + half, count - half, ranges[half].first, end);
        size_t below = add_search(writer, ranges, half, lowest, ranges[half].first);
        return add_jump(writer, BPF_JGE, ranges[half].first, above, below);
    }
    size_t rest = add_search(writer, ranges + 1, count - 1, lowest, end), within = ranges->label;
    if (ranges->first == ranges->last)
        return add_jump(writer, BPF_JEQ, ranges->first, within, rest);
    if (ranges->first > lowest)
        within = add_jump(writer, BPF_JGE, ranges->first, within, writer->allow);
    return ranges->last == UINT32_MAX ? within
                                      : add_jump(writer, BPF_JGT, ranges->last, rest, within);
}

/* The architecture comes first, since at each launch the kernel runs the filter for every call's
 * number, in its 32-bit architecture too. */
static void add_filter(struct writer *writer, const struct filter_draft *draft,
                       uint32_t architecture)
{
    struct call_range ranges[FILTER_LAST_CALL + 2];
    size_t kill = add_return(writer, SCMP_ACT_KILL_PROCESS);
    writer->unknown = add_return(writer, SCMP_ACT_ERRNO(NOT_IMPLEMENTED));
    writer->refuse = add_return(writer, SCMP_ACT_ERRNO(NOT_PERMITTED));
    writer->allow = add_return(writer, SCMP_ACT_ALLOW);
    size_t count = add_decisions(writer, draft, architecture, ranges);
    size_t next = add_statement(writer, LOAD, NUMBER_OFFSET,
                                add_search(writer, ranges, count, 0, FILTER_LAST_CALL));
    add_load_and_test(writer, ARCHITECTURE_OFFSET, architecture, next, kill);
}

static bool export(struct filter_program *program, scmp_filter_ctx context)
{
    FILE *file = tmpfile();
    if (!file)
        return false;
    if (seccomp_export_bpf(context, fileno(file)) == 0 && fseek(file, 0, SEEK_SET) == 0)
        program->count =
            fread(program->code, sizeof *program->code, FILTER_MOST_INSTRUCTIONS, file);
    fclose(file);
    return program->count > 0 && program->count < FILTER_MOST_INSTRUCTIONS;
}

bool filter_program_make(struct filter_program *program, const struct filter_draft *draft,
                         enum blob_target target)
{
    struct writer writer = {0};
    if (!export(&writer.exported, draft->context))
        return false;
    add_filter(&writer, draft, filter_architecture(target));
    *program = (struct filter_program){.count = writer.reversed.count};
    for (size_t i = 0; i < program->count; i++)
        program->code[i] = writer.reversed.code[program->count - 1 - i];
    return !writer.failed;
}
