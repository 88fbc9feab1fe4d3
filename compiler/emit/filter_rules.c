/* The kernel reads an int argument's low 32 bits only. So a rule that refuses one value masks the
 * argument first, while a rule that refuses all but one value may compare all 64 bits.
 *
 * The constants are Linux's, and the same on both architectures. */
#include "compiler/emit/filter_rules.h"

#include <string.h>

enum { NOT_PERMITTED = 1, ACCESS_DENIED = 13, NOT_IMPLEMENTED = 38 };
enum {
    UNIX_FAMILY = 1,
    DATAGRAM = 2,
    TIOC_STI = 0x5412,
    TIOC_LINUX = 0x541C,
    OPEN_TRUNCATE = 01000,
    OPEN_MODE = 3
};

#define MASKED(argument, mask, value)                                                              \
    ((struct scmp_arg_cmp){argument, SCMP_CMP_MASKED_EQ, mask, value})
#define IS(argument, value) MASKED(argument, 0xFFFFFFFF, value)
#define IS_NOT(argument, value) ((struct scmp_arg_cmp){argument, SCMP_CMP_NE, value, 0})
#define ABOVE(argument, value) ((struct scmp_arg_cmp){argument, SCMP_CMP_GT, value, 0})
#define REFUSE_IF(draft, error, name, ...)                                                         \
    refuse(draft, error, name, (struct scmp_arg_cmp[]){__VA_ARGS__},                               \
           sizeof((struct scmp_arg_cmp[]){__VA_ARGS__}) / sizeof(struct scmp_arg_cmp))
#define REFUSE(draft, error, ...) refuse_each(draft, error, (const char *[]){__VA_ARGS__, NULL})

const char *filter_recent_name(unsigned number)
{
    static const char *const names[FILTER_LAST_CALL + 1 - FILTER_FIRST_RECENT_CALL] = {
        "cachestat",         "fchmodat2",         "map_shadow_stack", "futex_wake",
        "futex_wait",        "futex_requeue",     "statmount",        "listmount",
        "lsm_get_self_attr", "lsm_set_self_attr", "lsm_list_modules", "mseal",
        "setxattrat",        "getxattrat",        "listxattrat",      "removexattrat",
        "open_tree_attr",    "file_getattr",      "file_setattr",     "listns",
        "rseq_slice_yield"};
    return names[number - FILTER_FIRST_RECENT_CALL];
}

static void refuse(struct filter_draft *draft, unsigned error, const char *name,
                   const struct scmp_arg_cmp *conditions, unsigned count)
{
    for (unsigned number = FILTER_FIRST_RECENT_CALL; number <= FILTER_LAST_CALL; number++) {
        if (strcmp(filter_recent_name(number), name) == 0) {
            draft->refuses_recent[number] = true;
            draft->failed |= count || error != NOT_PERMITTED;
            return;
        }
    }
    int call = seccomp_syscall_resolve_name(name);
    draft->failed |=
        call == __NR_SCMP_ERROR ||
        seccomp_rule_add_array(draft->context, SCMP_ACT_ERRNO(error), call, count, conditions) != 0;
}

static void refuse_each(struct filter_draft *draft, unsigned error, const char *const *names)
{
    for (; *names; names++)
        refuse(draft, error, *names, NULL, 0);
}

static void always(struct filter_draft *draft)
{
    /* Typing into the terminal that the user's shell will read next. */
    REFUSE_IF(draft, NOT_PERMITTED, "ioctl", IS(1, TIOC_STI));
    REFUSE_IF(draft, NOT_PERMITTED, "ioctl", IS(1, TIOC_LINUX));
    /* io_uring makes its calls where this filter does not see them. */
    REFUSE(draft, NOT_PERMITTED, "io_uring_setup", "io_uring_enter", "io_uring_register");
    REFUSE(draft, NOT_PERMITTED, "add_key", "request_key", "keyctl", "bpf");
    REFUSE(draft, NOT_PERMITTED, "init_module", "finit_module", "delete_module", "kexec_load",
           "kexec_file_load");
    REFUSE(draft, NOT_PERMITTED, "mount", "umount2", "pivot_root", "open_tree", "open_tree_attr",
           "move_mount", "fsopen", "fsconfig", "fsmount", "fspick", "mount_setattr",
           "open_by_handle_at");
    /* Setting a limit on a process named by id. Our own is pid 0. */
    REFUSE_IF(draft, NOT_PERMITTED, "prlimit64", IS_NOT(0, 0), IS_NOT(2, 0));
}

/* Before ABI 3, Landlock sees an open for writing but not the other ways to empty a file. */
static void cover_truncation(struct filter_draft *draft)
{
    REFUSE(draft, ACCESS_DENIED, "truncate");
    for (unsigned mode = 0; mode <= OPEN_MODE; mode += OPEN_MODE) {
        REFUSE_IF(draft, ACCESS_DENIED, "open",
                  MASKED(1, OPEN_TRUNCATE | OPEN_MODE, OPEN_TRUNCATE | mode));
        REFUSE_IF(draft, ACCESS_DENIED, "openat",
                  MASKED(2, OPEN_TRUNCATE | OPEN_MODE, OPEN_TRUNCATE | mode));
    }
    /* Its flags are in memory, out of a filter's sight. Callers fall back to openat. */
    REFUSE(draft, NOT_IMPLEMENTED, "openat2");
}

static void limit_sockets(struct filter_draft *draft, bool internet, bool unix_sockets)
{
    if (!internet && !unix_sockets)
        REFUSE(draft, NOT_PERMITTED, "socket");
    else if (!internet)
        REFUSE_IF(draft, NOT_PERMITTED, "socket", IS_NOT(0, UNIX_FAMILY));
    else if (!unix_sockets)
        REFUSE_IF(draft, NOT_PERMITTED, "socket", IS(0, UNIX_FAMILY));
    if (!internet)
        REFUSE_IF(draft, NOT_PERMITTED, "socketpair", IS_NOT(0, UNIX_FAMILY));
    /* A datagram pair can send to any named socket. The mask also catches SOCK_RAW, its alias. */
    if (!unix_sockets)
        REFUSE_IF(draft, NOT_PERMITTED, "socketpair", MASKED(1, 0xE, DATAGRAM));
}

/* What is left is Unix (1), IPv4 (2), IPv6 (10) and, if it is wanted, netlink (16). */
static void limit_families(struct filter_draft *draft, bool netlink)
{
    REFUSE_IF(draft, NOT_PERMITTED, "socket", ABOVE(0, netlink ? 16 : 10));
    REFUSE_IF(draft, NOT_PERMITTED, "socket", IS(0, 0));
    REFUSE_IF(draft, NOT_PERMITTED, "socket", MASKED(0, 0xFFFFFFF7, 3));
    REFUSE_IF(draft, NOT_PERMITTED, "socket", MASKED(0, 4, 4));
    REFUSE_IF(draft, NOT_PERMITTED, "socket", MASKED(0, 0xFFFFFFFE, 8));
    REFUSE_IF(draft, NOT_PERMITTED, "socketpair", IS_NOT(0, UNIX_FAMILY));
}

/* Landlock's port rules see plain TCP only, and only its connect and bind. */
static void limit_to_tcp(struct filter_draft *draft, bool listens)
{
    const unsigned either_ip = 0xFFFFFFF7;
    enum { IP_FAMILY = 2, TCP = 6, FAST_OPEN = 0x20000000 };
    limit_families(draft, false);
    for (unsigned bit = 1; bit <= 8; bit *= 2)
        REFUSE_IF(draft, NOT_PERMITTED, "socket", MASKED(0, either_ip, IP_FAMILY),
                  MASKED(1, bit, bit == 1 ? 0 : bit));
    REFUSE_IF(draft, NOT_PERMITTED, "socket", ABOVE(2, TCP));
    /* Fast open connects without calling connect. */
    REFUSE_IF(draft, NOT_PERMITTED, "sendto", MASKED(3, FAST_OPEN, FAST_OPEN));
    REFUSE_IF(draft, NOT_PERMITTED, "sendmsg", MASKED(2, FAST_OPEN, FAST_OPEN));
    REFUSE_IF(draft, NOT_PERMITTED, "sendmmsg", MASKED(3, FAST_OPEN, FAST_OPEN));
    /* Listening binds a port of the kernel's choice without calling bind. */
    if (!listens)
        REFUSE(draft, NOT_PERMITTED, "listen");
}

static void refuse_metadata(struct filter_draft *draft)
{
    /* The file systems' ioctl groups. Their setters need no more than a readable descriptor. */
    static const unsigned groups[] = {'f', 'v', 'X', 0x94};
    REFUSE(draft, NOT_PERMITTED, "chmod", "fchmod", "fchmodat", "fchmodat2", "chown", "fchown",
           "lchown", "fchownat", "utime", "utimes", "futimesat", "utimensat");
    REFUSE(draft, NOT_PERMITTED, "setxattr", "lsetxattr", "fsetxattr", "setxattrat", "removexattr",
           "lremovexattr", "fremovexattr", "removexattrat", "file_setattr");
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
        REFUSE_IF(draft, NOT_PERMITTED, "ioctl",
                  MASKED(1, 0xC000FF00, 0x40000000 | groups[i] << 8));
    /* FS_IOC_SET_ENCRYPTION_POLICY, which is numbered as a getter. */
    REFUSE_IF(draft, NOT_PERMITTED, "ioctl", IS(1, 0x800C6613));
}

void filter_rules_add(struct filter_draft *draft, unsigned traits, unsigned abi)
{
    always(draft);
    /* clone3 can start a child in any cgroup that the user may write, without opening a file that
     * Landlock would see. Callers fall back to clone. */
    if (traits & FILTER_STAYS_IN_CGROUP)
        REFUSE(draft, NOT_IMPLEMENTED, "clone3");
    if (abi < ABI_TRUNCATE)
        cover_truncation(draft);
    if (traits & FILTER_NO_METADATA)
        refuse_metadata(draft);
    unsigned network = traits & FILTER_NETWORK;
    if (network == FILTER_IP_ONLY)
        limit_families(draft, true);
    if (network >= FILTER_TCP_ONLY)
        limit_to_tcp(draft, network == FILTER_TCP_ONLY);
    /* getifaddrs needs one. The command has no capability to change anything through it. */
    draft->excepts_route_sockets = network == FILTER_NO_INTERNET || network >= FILTER_TCP_ONLY;
    limit_sockets(draft, network != FILTER_NO_INTERNET,
                  !(traits & FILTER_NO_UNIX) || abi >= ABI_UNIX);
}
