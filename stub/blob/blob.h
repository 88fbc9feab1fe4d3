/* The policy blob: its format, and the one reader of it. bulle-blob(5) specifies the bytes.
 *
 *   file     magic[8] version:u32 length:u32 section... sha256[32]
 *   section  tag[4] size:u32 record...
 *   record   kind:u8 root:u8 flags:u16 size:u32 value:u64 data[size] NUL
 *
 * Numbers are little-endian. Every number that is written to a blob is frozen. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BLOB_MAGIC                                                                                 \
    "\x89"                                                                                         \
    "BULLE\r\n"

enum {
    BLOB_VERSION = 1,
    BLOB_HEADER_SIZE = 16,
    BLOB_SECTION_HEADER_SIZE = 8,
    BLOB_RECORD_HEADER_SIZE = 16,
    BLOB_TRAILER_SIZE = 32,
    BLOB_LARGEST = 64 << 20,
    BLOB_PATH_SIZE = 4096,
    BLOB_LONGEST_FILTER = 4096 * 8,
};

/* In file order. The file holds tags, not these numbers. */
enum blob_section {
    BLOB_TARGET,
    BLOB_WORKSPACE,
    BLOB_PARAMETERS,
    BLOB_RULES,
    BLOB_HOLES,
    BLOB_REVEALS,
    BLOB_OWNED_COPIES,
    BLOB_VIEW,
    BLOB_PRIVATE,
    BLOB_SHARED_MEMORY,
    BLOB_FRESH_TEMP,
    BLOB_DAEMONS,
    BLOB_OUTER,
    BLOB_NETWORK,
    BLOB_PORTS,
    BLOB_SOCKETS,
    BLOB_HOSTS,
    BLOB_SECRETS,
    BLOB_ENVIRONMENT,
    BLOB_COMMAND,
    BLOB_LIMITS,
    BLOB_DEFERRED,
    BLOB_FILTERS,
    BLOB_SEATBELT,
    BLOB_LABELS,
    BLOB_PROVENANCE,
    BLOB_SECTION_COUNT
};

enum blob_target { BLOB_LINUX_X86_64, BLOB_LINUX_AARCH64, BLOB_MACOS, BLOB_TARGET_COUNT };

enum blob_root {
    BLOB_ROOT_SYSTEM,
    BLOB_ROOT_WORKSPACE,
    BLOB_ROOT_HOME,
    BLOB_ROOT_TEMP,
    BLOB_ROOT_CONFIG,
    BLOB_ROOT_DATA,
    BLOB_ROOT_CACHE,
    BLOB_ROOT_STATE,
    BLOB_ROOT_RUNTIME,
    BLOB_ROOT_PROCESS,
    BLOB_ROOT_COUNT
};

/* Flags of a rule. Its value is 0, or the number of a parameter, counted from 1. Then it is only a
 * bound: it grants the paths below it that a launch gives for that parameter. */
enum {
    BLOB_READ = 1 << 0,
    BLOB_WRITE = 1 << 1,
    BLOB_EXECUTE = 1 << 2,
    BLOB_RIGHTS = BLOB_READ | BLOB_WRITE | BLOB_EXECUTE,
    BLOB_SKIP_MISSING = 1 << 3,
    BLOB_SKIP_LINK = 1 << 4,
    BLOB_CREATE_FILE = 1 << 5,
    BLOB_CREATE_DIRECTORY = 1 << 6,
    BLOB_SKIP_QUIETLY = 1 << 9, /* nobody looked at the target machine, so a link is no surprise */
    BLOB_CREATE = BLOB_CREATE_FILE | BLOB_CREATE_DIRECTORY,
};

/* A hole takes SKIP_MISSING too. GIT: if it is a pointer file, what it names is protected as well.
 */
enum blob_hole { BLOB_PROTECT, BLOB_HIDE };
enum {
    BLOB_HOLE_GLOB = 1 << 7,
    BLOB_HOLE_GIT = 1 << 8,
    BLOB_HOLE_DEEP = 1 << 10,       /* a part that is ** stands for any number of directories */
    BLOB_HOLE_REPOSITORY = 1 << 11, /* for each .git that it matches: what git reads or runs */
};

/* Where holes give a run a mount namespace, what lies beside the way to a write grant is mounted
 * read-only: this many entries of each directory on the way. */
enum { BLOB_MOST_COVERED_ENTRIES = 512 };

/* A file that stays visible inside a hidden directory. A PATH takes HOLE_GLOB. A RESOLVER is the
 * name of one, which linking turns into paths. */
enum blob_reveal { BLOB_REVEAL_PATH, BLOB_REVEAL_RESOLVER };

/* The steps that build a private view, in order. A BIND's value is the number of the rule that it
 * shows, and its flags the rights that it keeps. A LINK points to the TEXT or TARGET before it. */
enum blob_view {
    BLOB_VIEW_BIND,
    BLOB_VIEW_TEXT,
    BLOB_VIEW_TARGET,
    BLOB_VIEW_LINK,
    BLOB_VIEW_MEMORY,
    BLOB_VIEW_DEVICES,
    BLOB_VIEW_PROC,
    BLOB_VIEW_PROFILE,
    BLOB_VIEW_START,
};

/* The private view, which is made from the rules at launch. The first record is REQUIRED or
 * PREFERRED, with the name of the kept home and the flags below. The others are paths. */
enum blob_private {
    BLOB_PRIVATE_REQUIRED,
    BLOB_PRIVATE_PREFERRED,
    BLOB_PRIVATE_LINK,         /* a symlink on the way to a grant */
    BLOB_PRIVATE_SHARES_MOUNT, /* a write grant that files can be renamed to from the workspace */
    BLOB_PRIVATE_STAYS_FRESH,  /* a fresh directory that a grant does not replace with the host's */
    BLOB_PRIVATE_PROTECT,      /* a hole that is cut only when there is a view */
};
enum {
    BLOB_PRIVATE_MOVES_CACHE = 1 << 0,   /* without the view, XDG_CACHE_HOME is below $TMP */
    BLOB_PRIVATE_NAMES_THREADS = 1 << 1, /* in the view, /proc can be written */
};

/* The network record's kind, and its flag: Unix sockets work on every kernel, and a write grant
 * includes connecting to the sockets under it. */
enum blob_network {
    BLOB_NETWORK_NONE,
    BLOB_NETWORK_FULL,
    BLOB_NETWORK_PORTS,
    BLOB_NETWORK_PRIVATE
};
enum { BLOB_UNIX_SOCKETS = 1 << 0 };

/* The value of each is a port; for a host, 0 is any. PUBLISH shows a port of a private loopback on
 * the host's. A secret has a host's kind and port, and the data "NAME=host". */
enum blob_port { BLOB_PORT_CONNECT, BLOB_PORT_BIND, BLOB_PORT_PUBLISH };
enum blob_host { BLOB_HOST_EXACT, BLOB_HOST_SUBDOMAINS, BLOB_HOST_ANY_PUBLIC };
enum { BLOB_PROXY_PORT = 28553, BLOB_FIRST_PUBLISHED_PORT = 1024 };

/* The first record that matches a variable's name decides its fate. */
enum blob_environment { BLOB_ENV_PASS, BLOB_ENV_WITHHOLD, BLOB_ENV_SET, BLOB_ENV_SEARCH };
enum {
    BLOB_ENV_SECRET = 1 << 0,      /* WITHHOLD: match either case, and name it on standard error */
    BLOB_ENV_ROOTED = 1 << 1,      /* SET: the mark and the letter 'A' + root stand for that root */
    BLOB_ENV_LEADING = 1 << 2,     /* SEARCH: before the rest of PATH, not after it */
    BLOB_ENV_NO_PASSWORD = 1 << 3, /* PASS: unless it is an address with a user or a password */
    BLOB_ENV_IF_SET = 1 << 4,      /* PASS: linking decides, by the variable's value there */
    BLOB_ROOT_MARK = 1,
};

enum blob_command { BLOB_ARGUMENT, BLOB_PROGRAM };

/* In rising order, each at most once. The units are milliseconds, bytes, percent of one processor,
 * a count, a count, bytes and seconds. */
enum blob_limit {
    BLOB_TIMEOUT,
    BLOB_MEMORY,
    BLOB_CPU,
    BLOB_PROCESSES,
    BLOB_OPEN_FILES,
    BLOB_FILE_SIZE,
    BLOB_CPU_TIME,
    BLOB_LIMIT_COUNT
};
enum { BLOB_LIMIT_STRICT = 1 << 0 }; /* refuse to run without it, rather than warn */
#define BLOB_LARGEST_LIMIT (1ULL << 62)

/* A blob with this section is portable, and has to be linked. The first record is LINKS, with the
 * flags below. An ENTRY has a rule's rights, and a VARIABLE is a definition that entries use. */
enum blob_deferred { BLOB_DEFERRED_LINKS, BLOB_DEFERRED_ENTRY, BLOB_DEFERRED_VARIABLE };
enum {
    BLOB_GRANT_COMMAND = 1 << 0,
    BLOB_GRANT_LIBRARIES = 1 << 1,
    BLOB_LINK_STRICTLY = 1 << 2, /* refuse a result that can rewrite itself */
};

/* A SOURCE is "profile=file". An ORIGIN ties a record to the SOURCE before it: its value is
 * line << 32 | index, its data the tag of the record's section, its flags the rights it gave. */
enum blob_provenance { BLOB_SOURCE, BLOB_ORIGIN };

/* What a launch needs beyond Landlock ABI 1 and seccomp. The reader works it out from the records,
 * and the stub, the supervisor and the audit all go by its answer. */
enum blob_need {
    BLOB_NEEDS_PORT_RULES = 1 << 0,   /* Landlock ABI 4 */
    BLOB_NEEDS_SOCKET_RULES = 1 << 1, /* Landlock ABI 9 */
    BLOB_NEEDS_MOUNT_NAMESPACE = 1 << 2,
    BLOB_NEEDS_PID_NAMESPACE = 1 << 3,
    BLOB_NEEDS_NETWORK_NAMESPACE = 1 << 4,
    BLOB_NEEDS_PROXY = 1 << 5,
    BLOB_NEEDS_TIMER = 1 << 6,
    BLOB_NEEDS_CGROUP = 1 << 7,
    BLOB_NEEDS_LINKING = 1 << 8,
    BLOB_WANTS_PRIVATE_VIEW = 1 << 9,       /* alone, it is made only where namespaces can be had */
    BLOB_WANTS_NETWORK_NAMESPACE = 1 << 10, /* a list of hosts can be held without one */
    BLOB_NEEDS_PUBLISHER = 1 << 11,
    BLOB_NEEDS_CLEANING_UP = 1 << 12,
    BLOB_NEEDS_CLOSED_PROCESSES = 1 << 13, /* Landlock keeps a secret in /proc from the command */

    /* An outer sandbox cannot stand in for these. */
    BLOB_NEEDS_LANDLOCK =
        BLOB_NEEDS_PORT_RULES | BLOB_NEEDS_SOCKET_RULES | BLOB_NEEDS_CLOSED_PROCESSES,
    BLOB_NEEDS_USER_NAMESPACE =
        BLOB_NEEDS_MOUNT_NAMESPACE | BLOB_NEEDS_PID_NAMESPACE | BLOB_NEEDS_NETWORK_NAMESPACE,
    BLOB_NEEDS_SUPERVISOR = BLOB_NEEDS_USER_NAMESPACE | BLOB_NEEDS_PROXY | BLOB_NEEDS_TIMER |
                            BLOB_NEEDS_CGROUP | BLOB_WANTS_PRIVATE_VIEW | BLOB_NEEDS_CLEANING_UP,
};

struct blob_record {
    unsigned kind, root, flags;
    uint64_t value;
    const char *data; /* has a NUL after it */
    size_t size;
};

struct blob_span {
    const uint8_t *at, *end;
};

/* What the compiler has just seen at a rule's path. */
enum blob_sighting { BLOB_NOT_SEEN, BLOB_SEEN_MISSING, BLOB_SEEN_NO_DIRECTORY };

struct blob {
    const uint8_t *bytes;
    size_t size;
    struct blob_span sections[BLOB_SECTION_COUNT]; /* empty if absent */
    size_t counts[BLOB_SECTION_COUNT];
    enum blob_target target;
    unsigned needs;      /* a set of enum blob_need */
    bool lacks_checksum; /* it has not left the process that wrote it; blob_file_seal adds one */
    /* Likewise only in that process: an enum blob_sighting for each of the first rules. They save
     * calls whose answers are known, and a wrong one can only take rights away. */
    struct blob_span sightings;
};

struct blob_error {
    char message[200];
};

/* Checks the first bytes of a file, and returns the length that they declare, or 0. */
size_t blob_declared_size(const uint8_t *bytes, size_t size, struct blob_error *error);
/* Validates everything, so that nothing below can fail. `bytes` must not change afterwards. */
bool blob_open(struct blob *blob, const uint8_t *bytes, size_t size, struct blob_error *error);
/* The same, for bytes whose header and checksum this process has just worked out. */
bool blob_open_written(struct blob *blob, const uint8_t *bytes, size_t size,
                       struct blob_error *error);

/* Takes the next record off `span`; false at its end. */
bool blob_next(struct blob_span *span, struct blob_record *record);
/* A section's first record, or all zeroes. */
struct blob_record blob_first(const struct blob *blob, enum blob_section section);
/* The seccomp filter for a Landlock ABI of 1 or more. */
struct blob_record blob_filter(const struct blob *blob, unsigned abi);

/* What one record of a valid blob needs: a set of enum blob_need. */
unsigned blob_record_needs(enum blob_section section, unsigned kind);

/* NULL if the rule is no parameter's. */
const char *blob_parameter_name(const struct blob *blob, const struct blob_record *rule);

/* 0 if there is none. */
uint64_t blob_limit(const struct blob *blob, enum blob_limit kind);

#define BLOB_EACH(record, blob, section)                                                           \
    for (struct blob_span record##_span = (blob)->sections[section]; record##_span.at;             \
         record##_span.at = NULL)                                                                  \
        for (struct blob_record record; blob_next(&record##_span, &(record));)

const char *blob_section_tag(enum blob_section section);
const char *blob_target_name(enum blob_target target);
/* As its flag, without the dashes. */
const char *blob_limit_name(enum blob_limit kind);
/* As a profile would write it: "$HOME", or "" for the system root. */
const char *blob_root_name(enum blob_root root);

/* Every machine that we run on is little-endian. */
__attribute__((always_inline)) static inline uint64_t blob_number(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;
    __builtin_memcpy(&number, bytes, size);
    return number;
}

#if defined(__APPLE__) || defined(BULLE_TESTING_DARWIN)
#define BLOB_NATIVE_TARGET BLOB_MACOS
#elif defined(__x86_64__)
#define BLOB_NATIVE_TARGET BLOB_LINUX_X86_64
#elif defined(__aarch64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define BLOB_NATIVE_TARGET BLOB_LINUX_AARCH64
#else
#error "bulle supports x86-64 and little-endian arm64"
#endif
