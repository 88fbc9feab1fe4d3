/* Reads a seccomp filter as the kernel would. It runs one on known arguments, or on unknown ones,
 * and then follows every path that some arguments could take. */
#pragma once

#include "stub/blob/blob.h"
#include "stub/system/containers/text.h"

/* The 32-bit words of a call, as a filter loads them. */
enum { BPF_NUMBER, BPF_ARCHITECTURE, BPF_FIRST_ARGUMENT = 4, BPF_WORD_COUNT = 16 };

enum {
    BPF_KILL_THREAD = 0,
    BPF_TRAP = 0x00030000,
    BPF_ERRNO = 0x00050000,
    BPF_NOTIFY = 0x7FC00000,
    BPF_TRACE = 0x7FF00000,
    BPF_LOG = 0x7FFC0000,
    BPF_ALLOW = 0x7FFF0000,
    BPF_ACTION = 0x7FFF0000,
    BPF_DATA = 0xFFFF,
};
#define BPF_KILL_PROCESS 0x80000000U

struct bpf_instruction {
    uint16_t code;
    uint8_t if_true, if_false;
    uint32_t operand;
};

enum bpf_test { BPF_EQUAL, BPF_ABOVE };

/* (word & mask) is, or is not, equal to or above a value. */
struct bpf_fact {
    unsigned word;
    uint32_t mask, value;
    enum bpf_test test;
    bool holds;
};

enum { BPF_MOST_FACTS = 48 };

struct bpf_facts {
    struct bpf_fact list[BPF_MOST_FACTS];
    size_t count;
};

/* Called at the end of each path, with what must be true of the call to take it. It returns false
 * to stop the exploration. */
typedef bool bpf_visitor(void *context, const struct bpf_facts *facts, uint32_t result);

size_t bpf_length(const struct blob_record *filter);
struct bpf_instruction bpf_instruction(const struct blob_record *filter, size_t index);
/* The index of the first instruction that the kernel would reject, or -1. */
long bpf_first_invalid(const struct blob_record *filter);

/* These take a valid filter. */
uint32_t bpf_run(const struct blob_record *filter, const uint32_t words[BPF_WORD_COUNT]);
/* May visit a path that no call can take, but misses none. False if the visitor stopped it, or if
 * the filter does arithmetic on arguments or has too many paths to follow. */
bool bpf_explore(const struct blob_record *filter, const struct bpf_facts *known,
                 bpf_visitor *visit, void *context);

void bpf_know(struct bpf_facts *facts, unsigned word, uint32_t value);
/* Whether the call goes ahead, and whether it may: a tracer or a listener could let it. */
bool bpf_allows(uint32_t result);
bool bpf_may_allow(uint32_t result);

/* The instruction codes of classic BPF. */
enum {
    BPF_CLASS = 0x07,
    BPF_LOAD = 0x00,
    BPF_LOAD_X = 0x01,
    BPF_STORE = 0x02,
    BPF_STORE_X = 0x03,
    BPF_ARITHMETIC = 0x04,
    BPF_JUMP = 0x05,
    BPF_RETURN = 0x06,
    BPF_MOVE = 0x07,

    BPF_USES_X = 0x08,
    BPF_RETURNS_A = 0x10,
    BPF_TO_A = 0x80,
    BPF_OPERATION = 0xF0,
    BPF_FROM_CALL = 0x20,
    BPF_FROM_MEMORY = 0x60,
    BPF_FROM_LENGTH = 0x80,
};

enum { BPF_JA = 0x00, BPF_JEQ = 0x10, BPF_JGT = 0x20, BPF_JGE = 0x30, BPF_JSET = 0x40 };
enum {
    BPF_ADD = 0x00,
    BPF_SUB = 0x10,
    BPF_MUL = 0x20,
    BPF_DIV = 0x30,
    BPF_OR = 0x40,
    BPF_AND = 0x50,
    BPF_LSH = 0x60,
    BPF_RSH = 0x70,
    BPF_NEG = 0x80,
    BPF_XOR = 0xA0,
};
