/* The parts of Linux's interface that we use. musl has no kernel headers, and a distribution's
 * are often older than its kernel. */
#pragma once

#include <stdint.h>
#include <unistd.h>

#if defined(__linux__)
#include <sys/syscall.h>
#endif

/* Calls from 424 up have one number on every architecture. */
enum {
    KERNEL_PIDFD_SEND_SIGNAL = 424,
    KERNEL_OPEN_TREE = 428,
    KERNEL_MOVE_MOUNT = 429,
    KERNEL_FSOPEN = 430,
    KERNEL_FSCONFIG = 431,
    KERNEL_FSMOUNT = 432,
    KERNEL_PIDFD_OPEN = 434,
    KERNEL_CLONE3 = 435,
    KERNEL_CLOSE_RANGE = 436,
    KERNEL_OPENAT2 = 437,
    KERNEL_MOUNT_SETATTR = 442,
    KERNEL_LANDLOCK_CREATE_RULESET = 444,
    KERNEL_LANDLOCK_ADD_RULE = 445,
    KERNEL_LANDLOCK_RESTRICT_SELF = 446,
};

enum {
    KERNEL_CLOSE_RANGE_CLOEXEC = 1 << 2,
    KERNEL_RESOLVE_NO_SYMLINKS = 1 << 2,
    KERNEL_SECCOMP_SET_MODE_FILTER = 1,
    KERNEL_CAPABILITY_VERSION = 0x20080522,
};

enum {
    KERNEL_OPEN_TREE_CLONE = 1,
    KERNEL_AT_RECURSIVE = 0x8000,
    KERNEL_FS_CLOEXEC = 1,
    KERNEL_FSCONFIG_SET_STRING = 1,
    KERNEL_FSCONFIG_CREATE = 6,
    KERNEL_MOVE_FROM_DESCRIPTOR = 0x04,
    KERNEL_MOVE_TO_LINK_TARGET = 0x10,
    KERNEL_MOVE_TO_DESCRIPTOR = 0x40,

    MOUNT_READ_ONLY = 1 << 0,
    MOUNT_NO_SUID = 1 << 1,
    MOUNT_NO_DEVICES = 1 << 2,
    MOUNT_NO_EXEC = 1 << 3,
};

struct kernel_mount_attributes {
    uint64_t set, clear, propagation, user_namespace;
};

#define KERNEL_CLONE_INTO_CGROUP 0x200000000ULL

struct kernel_clone_arguments {
    uint64_t flags, pidfd, child_tid, parent_tid, exit_signal, stack, stack_size, tls, set_tid,
        set_tid_size, cgroup;
};

enum { KERNEL_STATX_MOUNT_ID = 0x1000 };
enum { KERNEL_STATX_IS_MOUNT = 0x2000 }; /* among the attributes */

struct kernel_statx {
    uint64_t first, attributes, before[16], mount_id, after[13];
};

struct kernel_open_how {
    uint64_t flags, mode, resolve;
};

struct kernel_filter {
    unsigned short count;
    const void *instructions;
};

enum {
    CAPABILITY_CHOWN = 1 << 0,
    CAPABILITY_DAC_OVERRIDE = 1 << 1,
    CAPABILITY_FOWNER = 1 << 3,
    CAPABILITY_FSETID = 1 << 4,
    CAPABILITY_KILL = 1 << 5,
    CAPABILITY_SETGID = 1 << 6,
    CAPABILITY_SETUID = 1 << 7,
    CAPABILITY_NET_BIND_SERVICE = 1 << 10,
};

struct kernel_capability_header {
    uint32_t version;
    int pid;
};

struct kernel_capabilities {
    uint32_t effective, permitted, inheritable;
};

/* The Landlock ABI that brought each feature. */
enum {
    ABI_REFER = 2,
    ABI_TRUNCATE = 3,
    ABI_TCP = 4,
    ABI_IOCTL = 5,
    ABI_SCOPES = 6,
    ABI_AUDIT = 7,
    ABI_UNIX = 9,
    ABI_UDP = 10,
    ABI_NEWEST = 11,
};

enum {
    LANDLOCK_QUERY_VERSION = 1,
    LANDLOCK_PATH_RULE = 1,
    LANDLOCK_PORT_RULE = 2,

    FS_EXECUTE = 1 << 0,
    FS_WRITE_FILE = 1 << 1,
    FS_READ_FILE = 1 << 2,
    FS_READ_DIR = 1 << 3,
    FS_REMOVE_DIR = 1 << 4,
    FS_REMOVE_FILE = 1 << 5,
    FS_MAKE_CHAR = 1 << 6,
    FS_MAKE_DIR = 1 << 7,
    FS_MAKE_REG = 1 << 8,
    FS_MAKE_SOCK = 1 << 9,
    FS_MAKE_FIFO = 1 << 10,
    FS_MAKE_BLOCK = 1 << 11,
    FS_MAKE_SYM = 1 << 12,
    FS_REFER = 1 << 13,
    FS_TRUNCATE = 1 << 14,
    FS_IOCTL_DEV = 1 << 15,
    FS_RESOLVE_UNIX = 1 << 16,

    NET_BIND_TCP = 1 << 0,
    NET_CONNECT_TCP = 1 << 1,
    NET_BIND_UDP = 1 << 2,
    NET_SEND_UDP = 1 << 3,

    SCOPE_ABSTRACT_SOCKET = 1 << 0,
    SCOPE_SIGNAL = 1 << 1,
};

/* An older kernel accepts this whole structure as long as the fields that it lacks are zero. */
struct landlock_handled {
    uint64_t files, network, scopes;
};

struct __attribute__((packed)) landlock_path_rule {
    uint64_t access;
    int32_t descriptor;
};
