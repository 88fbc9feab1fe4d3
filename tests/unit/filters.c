/* Every stored filter against a plain statement of what it must refuse. libseccomp merges the rules
 * of one call into a tree, and has been known to lose some of those that overlap. */
#include "compiler/emit/filters.h"

#include "compiler/model/calls.h"
#include "tests/unit/unit.h"

#include <stdio.h>

enum { UNIX = 1, IPV4 = 2, IPV6 = 10, NETLINK = 16 };
enum { STREAM = 1, DATAGRAM = 2, RAW = 3, TYPE_MASK = 0xF, TYPE_FLAGS = 02004000 };
enum { ROUTE = 0, TCP = 6, FAST_OPEN = 0x20000000, REFUSED = BPF_ERRNO | 1 };

struct subject {
    enum blob_target target;
    unsigned traits, abi, network;
    struct blob_record filter;
};

static void for_each_filter(void (*check)(const struct subject *))
{
    for (unsigned target = 0; target < FILTER_TARGET_COUNT; target++)
        for (unsigned traits = 0; traits < FILTER_TRAIT_SETS; traits++)
            for (size_t range = 0; range < FILTER_RANGE_COUNT; range++) {
                unsigned abi = filter_first_abi(range);
                check(&(struct subject){target, traits, abi, traits & FILTER_NETWORK,
                                        filter_for(target, traits, abi)});
            }
}

/* The kernel ignores the high half of these arguments, so setting it must never lift a refusal. */
static void expect(const struct subject *subject, long number, const uint32_t arguments[4],
                   bool allowed)
{
    assert_true(number >= 0);
    for (unsigned high = 0; high < (allowed ? 1 : 5); high++) {
        uint32_t words[BPF_WORD_COUNT] = {(uint32_t)number, filter_architecture(subject->target)};
        for (unsigned i = 0; i < 4; i++) {
            words[BPF_FIRST_ARGUMENT + 2 * i] = arguments[i];
            words[BPF_FIRST_ARGUMENT + 2 * i + 1] = high == i + 1;
        }
        uint32_t result = bpf_run(&subject->filter, words);
        if (result != (allowed ? BPF_ALLOW : REFUSED))
            fail_msg("target %u, traits %#x, ABI %u: %s(%#x, %#x, %#x, %#x), high %u, gives %#x",
                     subject->target, subject->traits, subject->abi,
                     calls_name(subject->target, (uint32_t)number), arguments[0], arguments[1],
                     arguments[2], arguments[3], high, result);
    }
}

static bool has_unix_sockets(const struct subject *subject)
{
    return !(subject->traits & FILTER_NO_UNIX) || subject->abi >= ABI_UNIX;
}

/* The kernel has no IP stream protocol between 0 and TCP, and no Unix one above 1. */
static bool may_make_socket(const struct subject *subject, uint32_t family, uint32_t type,
                            uint32_t protocol)
{
    bool is_ip = family == IPV4 || family == IPV6;
    if (family == NETLINK && protocol == ROUTE)
        return true;
    if (subject->network >= FILTER_TCP_ONLY && protocol > TCP)
        return false;
    if (family == UNIX)
        return has_unix_sockets(subject);
    switch (subject->network) {
    case 0:
        return true;
    case FILTER_NO_INTERNET:
        return false;
    case FILTER_IP_ONLY:
        return is_ip || family == NETLINK;
    default:
        return is_ip && type == STREAM;
    }
}

static bool may_make_pair(const struct subject *subject, uint32_t family, uint32_t type)
{
    return (family == UNIX || !subject->network) &&
           (has_unix_sockets(subject) || (type != DATAGRAM && type != RAW));
}

static void check_sockets(const struct subject *subject)
{
    static const uint32_t protocols[] = {0, 2, 4, TCP, 7, 17, 132, 256, 262, UINT32_MAX};
    long single = calls_number(subject->target, "socket"),
         pair = calls_number(subject->target, "socketpair");
    for (uint32_t family = 0; family < 48; family++) {
        for (uint32_t type = 0; type <= TYPE_MASK; type++) {
            for (size_t i = 0; i < COUNT_OF(protocols); i++)
                expect(subject, single, (uint32_t[4]){family, type, protocols[i]},
                       may_make_socket(subject, family, type, protocols[i]));
            const uint32_t flagged[4] = {family, type | TYPE_FLAGS};
            expect(subject, single, flagged, may_make_socket(subject, family, type, 0));
            expect(subject, pair, flagged, may_make_pair(subject, family, type));
        }
    }
}

static void check_ways_around_ports(const struct subject *subject)
{
    static const char *const senders[] = {"sendmsg", "sendto", "sendmmsg"};
    for (size_t i = 0; i < COUNT_OF(senders); i++) {
        long number = calls_number(subject->target, senders[i]);
        for (unsigned bit = 0; bit < 32; bit++) {
            uint32_t arguments[4] = {FAST_OPEN, FAST_OPEN, FAST_OPEN, FAST_OPEN};
            arguments[i ? 3 : 2] = 1U << bit | 0x4000;
            expect(subject, number, arguments,
                   subject->network < FILTER_TCP_ONLY || 1U << bit != FAST_OPEN);
        }
    }
    expect(subject, calls_number(subject->target, "listen"), (uint32_t[4]){3, 1},
           subject->network != FILTER_TCP_CLIENT);
}

static void check_metadata(const struct subject *subject)
{
    static const char *const everywhere[] = {
        "fchmod",      "fchmodat",     "fchmodat2",    "fchown",        "fchownat",
        "utimensat",   "setxattr",     "lsetxattr",    "fsetxattr",     "setxattrat",
        "removexattr", "lremovexattr", "fremovexattr", "removexattrat", "file_setattr"};
    static const char *const x86_only[] = {"chmod", "chown",  "lchown",
                                           "utime", "utimes", "futimesat"};
    const uint32_t none[4] = {0};
    bool allowed = !(subject->traits & FILTER_NO_METADATA);
    for (size_t i = 0; i < COUNT_OF(everywhere); i++)
        expect(subject, calls_number(subject->target, everywhere[i]), none, allowed);
    for (size_t i = 0; i < COUNT_OF(x86_only) && subject->target == BLOB_LINUX_X86_64; i++)
        expect(subject, calls_number(subject->target, x86_only[i]), none, allowed);
    expect(subject, calls_number(subject->target, "getxattr"), none, true);
}

static void check_ioctls(const struct subject *subject)
{
    long number = calls_number(subject->target, "ioctl");
    bool metadata = !(subject->traits & FILTER_NO_METADATA);
    for (uint32_t group = 0; group < 256; group++) {
        bool of_files = group == 'f' || group == 'v' || group == 'X' || group == 0x94;
        for (uint32_t direction = 0; direction < 4; direction++)
            expect(subject, number, (uint32_t[4]){3, direction << 30 | 8 << 16 | group << 8 | 2},
                   metadata || !of_files || direction != 1);
    }
    expect(subject, number, (uint32_t[4]){3, 0x800C6613}, metadata);
    for (uint32_t request = 0x5401; request < 0x5460; request++)
        expect(subject, number, (uint32_t[4]){0, request}, request != 0x5412 && request != 0x541C);
}

static bool is_listed(const char *list, const char *name)
{
    char word[FILTER_NAME_SIZE + 2];
    snprintf(word, sizeof word, " %s ", name);
    return strstr(list, word) != NULL;
}

static bool is_refused_outright(const struct subject *subject, const char *name)
{
    return is_listed(" io_uring_setup io_uring_enter io_uring_register add_key request_key keyctl"
                     " bpf init_module finit_module delete_module kexec_load kexec_file_load mount"
                     " umount2 pivot_root open_tree open_tree_attr move_mount fsopen fsconfig"
                     " fsmount fspick mount_setattr open_by_handle_at ",
                     name) ||
           (subject->abi < ABI_TRUNCATE && is_listed(" truncate openat2 ", name)) ||
           (subject->traits & FILTER_STAYS_IN_CGROUP && is_listed(" clone3 ", name)) ||
           (subject->network == FILTER_TCP_CLIENT && is_listed(" listen ", name)) ||
           (subject->traits & FILTER_NO_METADATA &&
            is_listed(" chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes"
                      " futimesat utimensat setxattr lsetxattr fsetxattr setxattrat removexattr"
                      " lremovexattr fremovexattr removexattrat file_setattr ",
                      name));
}

/* Neighbouring numbers share a test, so a wrong bound would refuse or allow the one beside it. */
static void check_every_number(const struct subject *subject)
{
    for (uint32_t number = 0; number <= FILTER_LAST_CALL + 1; number++) {
        const char *name =
            number <= FILTER_LAST_CALL ? filter_call_names[subject->target][number] : NULL;
        uint32_t words[BPF_WORD_COUNT] = {number, filter_architecture(subject->target)};
        bool refused = !name || is_refused_outright(subject, name);
        if (!(name && is_listed(" socket socketpair ", name)) &&
            bpf_allows(bpf_run(&subject->filter, words)) == refused)
            fail_msg("target %u, traits %#x, ABI %u: call %u is %s", subject->target,
                     subject->traits, subject->abi, number, refused ? "allowed" : "refused");
        words[1] ^= 1;
        assert_int_equal(bpf_run(&subject->filter, words), BPF_KILL_PROCESS);
    }
}

static void only_the_stated_calls_are_refused(void **state)
{
    (void)state;
    for_each_filter(check_every_number);
}

static void only_the_stated_sockets_can_be_made(void **state)
{
    (void)state;
    for_each_filter(check_sockets);
}

static void port_rules_lose_fast_open_and_listening(void **state)
{
    (void)state;
    for_each_filter(check_ways_around_ports);
}

static void metadata_is_refused_only_where_asked(void **state)
{
    (void)state;
    for_each_filter(check_metadata);
    for_each_filter(check_ioctls);
}

UNIT_MAIN(UNIT(only_the_stated_calls_are_refused), UNIT(only_the_stated_sockets_can_be_made),
          UNIT(port_rules_lose_fast_open_and_listening), UNIT(metadata_is_refused_only_where_asked))
