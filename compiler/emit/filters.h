/* The seccomp filters. A policy can ask for only a few different ones, so filter_generator.c makes
 * them all with libseccomp when bulle is built. A launch then pays nothing for them, and the
 * compiler needs no libseccomp to run. */
#pragma once

#include "stub/blob/blob.h"
#include "stub/system/kernel.h"

enum filter_trait {
    FILTER_NO_UNIX = 1 << 0, /* Unix sockets only where Landlock can confine them */
    FILTER_STAYS_IN_CGROUP = 1 << 1,
    FILTER_NO_METADATA = 1 << 2, /* no chmod, chown, times or attributes, which Landlock ignores */

    /* At most one of these. Each leaves the netlink socket that lists addresses and routes. */
    FILTER_NO_INTERNET = 1 << 3, /* no socket but Unix ones */
    FILTER_IP_ONLY = 2 << 3,     /* none that a network namespace does not hold in */
    FILTER_TCP_ONLY = 3 << 3,    /* none that Landlock's port rules do not see */
    FILTER_TCP_CLIENT = 4 << 3,  /* nor any listening */
    FILTER_NETWORK = 7 << 3,

    FILTER_TRAIT_SETS = 5 << 3,
};

enum {
    FILTER_TARGET_COUNT = BLOB_LINUX_AARCH64 + 1,
    FILTER_RANGE_COUNT = 3,
    /* A later call is refused as unknown, since we cannot say that it is harmless. */
    FILTER_LAST_CALL = 471,
    FILTER_NAME_SIZE = 24,
};

/* AF_NETLINK and NETLINK_ROUTE. */
enum { FILTER_NETLINK_FAMILY = 16, FILTER_ROUTE_PROTOCOL = 0 };

/* Each range of Landlock ABIs leaves seccomp less to cover. */
static inline unsigned filter_first_abi(size_t range)
{
    return range == 0 ? 1 : range == 1 ? ABI_TRUNCATE : ABI_UNIX;
}

/* The kernel's AUDIT_ARCH value. */
static inline uint32_t filter_architecture(enum blob_target target)
{
    return target == BLOB_LINUX_X86_64 ? 0xC000003E : 0xC00000B7;
}

struct filter_extent {
    uint32_t offset, size; /* in filter_bytes; equal filters share one */
};

extern const uint8_t filter_bytes[];
extern const struct filter_extent filter_extents[FILTER_TARGET_COUNT][FILTER_TRAIT_SETS]
                                                [FILTER_RANGE_COUNT];
/* "" where a number is not a call. */
extern const char filter_call_names[FILTER_TARGET_COUNT][FILTER_LAST_CALL + 1][FILTER_NAME_SIZE];

/* The filter for a set of traits on a kernel, as the record that stores it. */
static inline struct blob_record filter_for(enum blob_target target, unsigned traits, unsigned abi)
{
    size_t range = FILTER_RANGE_COUNT - 1;
    while (filter_first_abi(range) > abi)
        range--;
    const struct filter_extent *extent = &filter_extents[target][traits][range];
    return (struct blob_record){.value = filter_first_abi(range),
                                .data = (const char *)filter_bytes + extent->offset,
                                .size = extent->size};
}
