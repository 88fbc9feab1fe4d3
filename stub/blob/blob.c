/* The reader. The `shapes` table says what a record may hold, and what it needs from the machine.
 * Anything else is refused. */
#include "stub/blob/blob.h"

#include "stub/blob/format.h"
#include "stub/blob/sha256.h"

#include <string.h>

enum data { NO_DATA, PATH, TEXT, NAME, ASSIGNMENT, FILTER };

#define ON(target) (1U << (target))
enum { LINUX = ON(BLOB_LINUX_X86_64) | ON(BLOB_LINUX_AARCH64), ANY = LINUX | ON(BLOB_MACOS) };

static const struct {
    char tag[5];
    uint8_t allowed, required; /* on which targets */
    bool single;
} sections[BLOB_SECTION_COUNT] = {
    [BLOB_TARGET] = {"TRGT", ANY, ANY, true},
    [BLOB_WORKSPACE] = {"WORK", ANY, 0, true},
    [BLOB_PARAMETERS] = {"PARM", LINUX, 0, false},
    [BLOB_RULES] = {"PATH", ANY, LINUX, false},
    [BLOB_HOLES] = {"HOLE", LINUX, 0, false},
    [BLOB_REVEALS] = {"RVEL", LINUX, 0, false},
    [BLOB_OWNED_COPIES] = {"COPY", LINUX, 0, false},
    [BLOB_VIEW] = {"VIEW", LINUX, 0, false},
    [BLOB_PRIVATE] = {"PRIV", LINUX, 0, false},
    [BLOB_SHARED_MEMORY] = {"DSHM", LINUX, 0, true},
    [BLOB_FRESH_TEMP] = {"FTMP", LINUX, 0, true},
    [BLOB_DAEMONS] = {"DAEM", LINUX, 0, false},
    [BLOB_OUTER] = {"OUTR", ANY, 0, true},
    [BLOB_NETWORK] = {"NETW", LINUX, LINUX, true},
    [BLOB_PORTS] = {"PORT", LINUX, 0, false},
    [BLOB_SOCKETS] = {"SOCK", LINUX, 0, false},
    [BLOB_HOSTS] = {"HOST", LINUX, 0, false},
    [BLOB_SECRETS] = {"SECR", LINUX, 0, false},
    [BLOB_ENVIRONMENT] = {"ENVR", ANY, 0, false},
    [BLOB_COMMAND] = {"CMND", ANY, 0, false},
    [BLOB_LIMITS] = {"LIMT", ANY, 0, false},
    [BLOB_DEFERRED] = {"LINK", ANY, 0, false},
    [BLOB_FILTERS] = {"SCMP", LINUX, LINUX, false},
    [BLOB_SEATBELT] = {"SBPL", ON(BLOB_MACOS), ON(BLOB_MACOS), false},
    [BLOB_LABELS] = {"LABL", ANY, 0, false},
    [BLOB_PROVENANCE] = {"FROM", ANY, 0, false},
};

enum {
    NEEDS_VIEW = BLOB_NEEDS_MOUNT_NAMESPACE | BLOB_NEEDS_PID_NAMESPACE,
    NEEDS_HOST_LIST = BLOB_NEEDS_PROXY | BLOB_WANTS_NETWORK_NAMESPACE,
};

/* clang-format off */
static const struct shape {
    uint8_t section, first_kind, last_kind, data;
    uint16_t flags;
    uint8_t value_bits;
    uint16_t needs;
} shapes[] = {
    {BLOB_RULES, 0, 0, PATH, BLOB_RIGHTS | BLOB_SKIP_MISSING | BLOB_SKIP_LINK | BLOB_SKIP_QUIETLY | BLOB_CREATE, 16, 0},
    {BLOB_TARGET, 0, BLOB_TARGET_COUNT - 1, NO_DATA, 0, 0, 0},
    {BLOB_WORKSPACE, 0, 0, PATH, 0, 0, 0},
    {BLOB_NETWORK, BLOB_NETWORK_NONE, BLOB_NETWORK_FULL, NO_DATA, BLOB_UNIX_SOCKETS, 0, 0},
    {BLOB_NETWORK, BLOB_NETWORK_PORTS, BLOB_NETWORK_PORTS, NO_DATA, BLOB_UNIX_SOCKETS, 0, BLOB_NEEDS_PORT_RULES},
    {BLOB_NETWORK, BLOB_NETWORK_PRIVATE, BLOB_NETWORK_PRIVATE, NO_DATA, BLOB_UNIX_SOCKETS, 0, BLOB_NEEDS_NETWORK_NAMESPACE},
    {BLOB_HOLES, BLOB_PROTECT, BLOB_HIDE, PATH, BLOB_SKIP_MISSING | BLOB_HOLE_GLOB | BLOB_HOLE_GIT | BLOB_HOLE_DEEP | BLOB_HOLE_REPOSITORY, 0, BLOB_NEEDS_MOUNT_NAMESPACE},
    {BLOB_REVEALS, BLOB_REVEAL_PATH, BLOB_REVEAL_PATH, PATH, BLOB_HOLE_GLOB, 0, 0},
    {BLOB_REVEALS, BLOB_REVEAL_RESOLVER, BLOB_REVEAL_RESOLVER, NAME, 0, 0, BLOB_NEEDS_LINKING},
    {BLOB_OWNED_COPIES, 0, 0, PATH, 0, 0, 0},
    {BLOB_VIEW, BLOB_VIEW_BIND, BLOB_VIEW_BIND, PATH, BLOB_WRITE | BLOB_EXECUTE, 32, NEEDS_VIEW},
    {BLOB_VIEW, BLOB_VIEW_TEXT, BLOB_VIEW_TEXT, TEXT, 0, 0, NEEDS_VIEW},
    {BLOB_VIEW, BLOB_VIEW_TARGET, BLOB_VIEW_START, PATH, BLOB_SKIP_MISSING, 0, NEEDS_VIEW},
    {BLOB_PRIVATE, BLOB_PRIVATE_REQUIRED, BLOB_PRIVATE_REQUIRED, NAME, BLOB_PRIVATE_NAMES_THREADS, 0, BLOB_WANTS_PRIVATE_VIEW | BLOB_NEEDS_MOUNT_NAMESPACE},
    {BLOB_PRIVATE, BLOB_PRIVATE_PREFERRED, BLOB_PRIVATE_PREFERRED, NAME, BLOB_PRIVATE_NAMES_THREADS | BLOB_PRIVATE_MOVES_CACHE, 0, BLOB_WANTS_PRIVATE_VIEW},
    {BLOB_PRIVATE, BLOB_PRIVATE_LINK, BLOB_PRIVATE_PROTECT, PATH, 0, 0, 0},
    {BLOB_SHARED_MEMORY, 0, 0, NO_DATA, 0, 0, BLOB_NEEDS_MOUNT_NAMESPACE},
    {BLOB_PARAMETERS, 0, 0, NAME, 0, 0, 0},
    {BLOB_FRESH_TEMP, 0, 0, NO_DATA, 0, 0, BLOB_NEEDS_CLEANING_UP},
    {BLOB_DAEMONS, 0, 0, PATH, 0, 0, 0},
    {BLOB_OUTER, 0, 0, NO_DATA, 0, 0, 0},
    {BLOB_PORTS, BLOB_PORT_CONNECT, BLOB_PORT_BIND, NO_DATA, 0, 16, BLOB_NEEDS_PORT_RULES},
    {BLOB_PORTS, BLOB_PORT_PUBLISH, BLOB_PORT_PUBLISH, NO_DATA, 0, 16, BLOB_NEEDS_PUBLISHER},
    {BLOB_SOCKETS, 0, 0, PATH, BLOB_SKIP_MISSING | BLOB_SKIP_LINK, 0, BLOB_NEEDS_SOCKET_RULES},
    {BLOB_HOSTS, BLOB_HOST_EXACT, BLOB_HOST_SUBDOMAINS, NAME, 0, 16, NEEDS_HOST_LIST},
    {BLOB_HOSTS, BLOB_HOST_ANY_PUBLIC, BLOB_HOST_ANY_PUBLIC, NO_DATA, 0, 16, NEEDS_HOST_LIST},
    {BLOB_SECRETS, BLOB_HOST_EXACT, BLOB_HOST_SUBDOMAINS, ASSIGNMENT, 0, 16, BLOB_NEEDS_CLOSED_PROCESSES},
    {BLOB_ENVIRONMENT, BLOB_ENV_PASS, BLOB_ENV_PASS, NAME, BLOB_ENV_NO_PASSWORD | BLOB_ENV_IF_SET, 0, 0},
    {BLOB_ENVIRONMENT, BLOB_ENV_WITHHOLD, BLOB_ENV_WITHHOLD, NAME, BLOB_ENV_SECRET, 0, 0},
    {BLOB_ENVIRONMENT, BLOB_ENV_SET, BLOB_ENV_SET, ASSIGNMENT, BLOB_ENV_ROOTED, 0, 0},
    {BLOB_ENVIRONMENT, BLOB_ENV_SEARCH, BLOB_ENV_SEARCH, PATH, BLOB_ENV_LEADING, 0, 0},
    {BLOB_COMMAND, BLOB_ARGUMENT, BLOB_ARGUMENT, TEXT, 0, 0, 0},
    {BLOB_COMMAND, BLOB_PROGRAM, BLOB_PROGRAM, PATH, 0, 0, 0},
    {BLOB_DEFERRED, BLOB_DEFERRED_LINKS, BLOB_DEFERRED_LINKS, NO_DATA, BLOB_GRANT_COMMAND | BLOB_GRANT_LIBRARIES | BLOB_LINK_STRICTLY, 0, BLOB_NEEDS_LINKING},
    {BLOB_DEFERRED, BLOB_DEFERRED_ENTRY, BLOB_DEFERRED_ENTRY, TEXT, BLOB_RIGHTS, 0, 0},
    {BLOB_DEFERRED, BLOB_DEFERRED_VARIABLE, BLOB_DEFERRED_VARIABLE, ASSIGNMENT, 0, 0, 0},
    {BLOB_LIMITS, BLOB_TIMEOUT, BLOB_TIMEOUT, NO_DATA, BLOB_LIMIT_STRICT, 63, BLOB_NEEDS_TIMER},
    {BLOB_LIMITS, BLOB_MEMORY, BLOB_PROCESSES, NO_DATA, BLOB_LIMIT_STRICT, 63, BLOB_NEEDS_CGROUP},
    {BLOB_LIMITS, BLOB_OPEN_FILES, BLOB_CPU_TIME, NO_DATA, BLOB_LIMIT_STRICT, 63, 0},
    {BLOB_SEATBELT, 0, 0, TEXT, 0, 0, 0},
    {BLOB_FILTERS, 0, 0, FILTER, 0, 8, 0},
    {BLOB_LABELS, 0, 0, ASSIGNMENT, 0, 0, 0},
    {BLOB_PROVENANCE, BLOB_SOURCE, BLOB_SOURCE, ASSIGNMENT, 0, 0, 0},
    {BLOB_PROVENANCE, BLOB_ORIGIN, BLOB_ORIGIN, NAME, BLOB_RIGHTS, 64, 0},
};
/* clang-format on */

static const struct shape *find_shape(enum blob_section section, unsigned kind)
{
    for (const struct shape *shape = shapes; shape < shapes + sizeof shapes / sizeof *shapes;
         shape++)
        if (shape->section == section && kind >= shape->first_kind && kind <= shape->last_kind)
            return shape;
    return NULL;
}

unsigned blob_record_needs(enum blob_section section, unsigned kind)
{
    const struct shape *shape = find_shape(section, kind);
    return shape ? shape->needs : 0;
}

const char *blob_section_tag(enum blob_section section)
{
    return sections[section].tag;
}

const char *blob_target_name(enum blob_target target)
{
    static const char names[][14] = {"linux-x86_64", "linux-aarch64", "macos"};
    return names[target];
}

const char *blob_limit_name(enum blob_limit kind)
{
    static const char names[][9] = {"timeout", "memory", "cpu",     "nproc",
                                    "nofile",  "fsize",  "cpu-time"};
    return names[kind];
}

const char *blob_root_name(enum blob_root root)
{
    static const char names[][17] = {
        "",       "$WORKSPACE",       "$HOME",     "$TMP", "$CONFIG", "$DATA", "$CACHE",
        "$STATE", "$XDG_RUNTIME_DIR", "/proc/self"};
    return names[root];
}

/* The one bounds check: every byte that the reader looks at was handed out here. */
static const uint8_t *take(struct blob_span *span, uint64_t size)
{
    if (!span->at || size > (size_t)(span->end - span->at))
        return NULL;
    span->at += size;
    return span->at - size;
}

bool blob_next(struct blob_span *span, struct blob_record *record)
{
    const uint8_t *header = take(span, BLOB_RECORD_HEADER_SIZE);
    uint64_t size = header ? blob_number(header + 4, 4) : 0;
    const uint8_t *data = header ? take(span, size + 1) : NULL;
    if (!data || data[size])
        return false;
    *record = (struct blob_record){header[0],
                                   header[1],
                                   (unsigned)blob_number(header + 2, 2),
                                   blob_number(header + 8, 8),
                                   (const char *)data,
                                   (size_t)size};
    return true;
}

struct blob_record blob_first(const struct blob *blob, enum blob_section section)
{
    struct blob_span span = blob->sections[section];
    struct blob_record record = {0};
    blob_next(&span, &record);
    return record;
}

struct blob_record blob_filter(const struct blob *blob, unsigned abi)
{
    struct blob_record chosen = {0};
    BLOB_EACH (filter, blob, BLOB_FILTERS)
        if (filter.value <= abi)
            chosen = filter;
    return chosen;
}

const char *blob_parameter_name(const struct blob *blob, const struct blob_record *rule)
{
    uint64_t number = 0;
    BLOB_EACH (parameter, blob, BLOB_PARAMETERS)
        if (++number == rule->value)
            return parameter.data;
    return NULL;
}

uint64_t blob_limit(const struct blob *blob, enum blob_limit kind)
{
    BLOB_EACH (limit, blob, BLOB_LIMITS)
        if (limit.kind == kind)
            return limit.value;
    return 0;
}

static bool is_clean_path(const char *path, size_t size)
{
    for (const char *part = path; size && part <= path + size;) {
        size_t length = 0;
        while (part[length] && part[length] != '/')
            length++;
        if (length <= 2 && strncmp(part, "..", length) == 0)
            return false;
        part += length + 1;
    }
    return size < BLOB_PATH_SIZE;
}

static bool is_assignment(const struct blob_record *record)
{
    const char *value = strchr(record->data, '=');
    if (!value || value == record->data || strchr(record->data, BLOB_ROOT_MARK) == record->data)
        return false;
    for (const char *at = record->data; record->flags & BLOB_ENV_ROOTED && *at; at++)
        if (*at == BLOB_ROOT_MARK && (at < value || at[1] <= 'A' || at[1] >= 'A' + BLOB_ROOT_COUNT))
            return false;
    return true;
}

static bool data_fits(enum data data, const struct blob_record *record)
{
    if (data == FILTER)
        return record->size && record->size % 8 == 0 && record->size <= BLOB_LONGEST_FILTER;
    if (strlen(record->data) != record->size)
        return false;
    return data == PATH         ? is_clean_path(record->data, record->size)
           : data == NAME       ? record->size && !strchr(record->data, '=')
           : data == ASSIGNMENT ? is_assignment(record)
                                : data == TEXT || !record->size;
}

static bool refuse(struct blob_error *error, size_t offset, const char *tag, const char *what,
                   unsigned number)
{
    format(error->message, sizeof error->message, "at offset %u: section %s: %s %u",
           (unsigned)offset, tag, what, number);
    return false;
}

static bool grants_everything(struct blob_record rule)
{
    return rule.root == BLOB_ROOT_SYSTEM && !rule.size && !rule.value &&
           (rule.flags & BLOB_RIGHTS) == BLOB_RIGHTS;
}

/* What a record must satisfy beyond its shape, given all that came before it. */
static bool is_consistent(const struct blob *blob, enum blob_section section,
                          const struct blob_record *record, const struct blob_record *previous)
{
    switch (section) {
    case BLOB_WORKSPACE:
        return record->root == BLOB_ROOT_SYSTEM || record->root == BLOB_ROOT_HOME;
    case BLOB_RULES:
        return record->flags & BLOB_READ && (record->flags & BLOB_CREATE) != BLOB_CREATE &&
               record->value <= blob->counts[BLOB_PARAMETERS] &&
               !(record->value && record->flags & BLOB_CREATE);
    case BLOB_COMMAND:
        return previous ? previous->kind == BLOB_ARGUMENT : record->kind == BLOB_ARGUMENT;
    case BLOB_DEFERRED:
        /* Linking renumbers the rules, which a view refers to. */
        return !blob->counts[BLOB_VIEW] && !previous == (record->kind == BLOB_DEFERRED_LINKS) &&
               (record->kind != BLOB_DEFERRED_ENTRY || record->flags & BLOB_READ);
    case BLOB_VIEW:
        /* So does filling parameters. */
        return !blob->counts[BLOB_PARAMETERS] &&
               (record->kind != BLOB_VIEW_BIND || record->value < blob->counts[BLOB_RULES]);
    case BLOB_HOLES:
        return !(record->flags & BLOB_HOLE_REPOSITORY) || record->kind == BLOB_PROTECT;
    case BLOB_PRIVATE:
        return !blob->counts[BLOB_VIEW] && !previous == (record->kind <= BLOB_PRIVATE_PREFERRED);
    case BLOB_SHARED_MEMORY:
        return !previous && !blob->counts[BLOB_VIEW] && !blob->counts[BLOB_PRIVATE];
    case BLOB_DAEMONS:
        return record->root == BLOB_ROOT_SYSTEM;
    case BLOB_OUTER:
        /* It lets a launch do without Landlock, so the rules must not claim to deny anything. */
        return !previous && !blob->counts[BLOB_PRIVATE] &&
               (!blob->counts[BLOB_RULES] || grants_everything(blob_first(blob, BLOB_RULES)));
    case BLOB_PORTS:
        return record->kind == BLOB_PORT_PUBLISH
                   ? record->value && blob_first(blob, BLOB_NETWORK).kind == BLOB_NETWORK_PRIVATE
                   : blob_first(blob, BLOB_NETWORK).kind == BLOB_NETWORK_PORTS;
    case BLOB_HOSTS:
        return blob_first(blob, BLOB_NETWORK).kind == BLOB_NETWORK_PRIVATE;
    case BLOB_SECRETS:
        return blob->counts[BLOB_HOSTS] && strchr(record->data, '=')[1];
    case BLOB_LIMITS:
        return record->value && record->value <= BLOB_LARGEST_LIMIT &&
               (!previous || record->kind > previous->kind);
    case BLOB_FILTERS:
        return previous ? record->value > previous->value : record->value == 1;
    default:
        return !previous || !sections[section].single;
    }
}

static bool check_record(struct blob *blob, enum blob_section section,
                         const struct blob_record *record, size_t offset, struct blob_error *error)
{
    const char *tag = sections[section].tag;
    const struct shape *shape = find_shape(section, record->kind);
    if (!shape)
        return refuse(error, offset, tag, "unknown record kind", record->kind);
    if (record->root >= (shape->data == PATH ? BLOB_ROOT_COUNT : 1))
        return refuse(error, offset + 1, tag, "unknown root", record->root);
    if (record->flags & ~(unsigned)shape->flags)
        return refuse(error, offset + 2, tag, "unknown flags",
                      record->flags & ~(unsigned)shape->flags);
    if (shape->value_bits < 64 && record->value >> shape->value_bits)
        return refuse(error, offset + 8, tag, "unknown value in a record of kind", record->kind);
    blob->needs |= shape->needs;
    return data_fits(shape->data, record) ||
           refuse(error, offset + BLOB_RECORD_HEADER_SIZE, tag,
                  "malformed data in a record of kind", record->kind);
}

static bool check_section(struct blob *blob, enum blob_section section, struct blob_error *error)
{
    struct blob_span span = blob->sections[section];
    struct blob_record record, previous;
    size_t *count = &blob->counts[section];
    do {
        size_t offset = (size_t)(span.at - blob->bytes);
        if (!blob_next(&span, &record))
            return refuse(error, offset, sections[section].tag, "cut short at record",
                          (unsigned)*count);
        if (!check_record(blob, section, &record, offset, error))
            return false;
        if (!is_consistent(blob, section, &record, *count ? &previous : NULL))
            return refuse(error, offset, sections[section].tag, "inconsistent record",
                          (unsigned)*count);
        previous = record;
        ++*count;
    } while (span.at < span.end);
    return true;
}

static bool refuse_section(struct blob_error *error, size_t offset, const void *tag,
                           const char *what)
{
    char name[5] = {0};
    memcpy(name, tag, 4);
    format(error->message, sizeof error->message, "at offset %u: section \"%s\" %s",
           (unsigned)offset, name, what);
    return false;
}

static bool read_sections(struct blob *blob, struct blob_error *error)
{
    struct blob_span body = {blob->bytes + BLOB_HEADER_SIZE,
                             blob->bytes + blob->size - BLOB_TRAILER_SIZE};
    for (unsigned next = 0; body.at < body.end;) {
        size_t offset = (size_t)(body.at - blob->bytes);
        const uint8_t *header = take(&body, BLOB_SECTION_HEADER_SIZE);
        const uint8_t *start = header ? take(&body, blob_number(header + 4, 4)) : NULL;
        if (!start)
            return refuse_section(error, offset, blob->bytes + offset, "runs past the end");
        unsigned section = 0;
        while (section < BLOB_SECTION_COUNT && memcmp(header, sections[section].tag, 4) != 0)
            section++;
        if (section == BLOB_SECTION_COUNT)
            return refuse_section(error, offset, header, "is unknown; it may need a newer bulle");
        if (section < next)
            return refuse_section(error, offset, header, "is repeated or out of order");
        blob->sections[section] = (struct blob_span){start, body.at};
        if (!check_section(blob, section, error))
            return false;
        next = section + 1;
    }
    return true;
}

static bool check_presence(const struct blob *blob, struct blob_error *error)
{
    for (unsigned section = 0; section < BLOB_SECTION_COUNT; section++) {
        const uint8_t *start = blob->sections[section].at;
        if (!start && sections[section].required & ON(blob->target))
            return refuse_section(error, blob->size - BLOB_TRAILER_SIZE, sections[section].tag,
                                  "is missing");
        if (start && !(sections[section].allowed & ON(blob->target)))
            return refuse_section(error, (size_t)(start - blob->bytes) - BLOB_SECTION_HEADER_SIZE,
                                  sections[section].tag, "does not belong to this target");
    }
    return true;
}

size_t blob_declared_size(const uint8_t *bytes, size_t size, struct blob_error *error)
{
    char *message = error->message;
    const size_t room = sizeof error->message;
    if (memcmp(bytes, BLOB_MAGIC, size < 8 ? size : 8) != 0)
        format(message, room, "at offset 0: not a policy blob; make one with bullec");
    else if (size < BLOB_HEADER_SIZE)
        format(message, room, "at offset %u: truncated", (unsigned)size);
    else if (blob_number(bytes + 8, 4) != BLOB_VERSION)
        format(message, room, "at offset 8: unknown format version %u; this bulle reads version %u",
               (unsigned)blob_number(bytes + 8, 4), BLOB_VERSION);
    else if (blob_number(bytes + 12, 4) < BLOB_HEADER_SIZE + BLOB_TRAILER_SIZE ||
             blob_number(bytes + 12, 4) > BLOB_LARGEST)
        format(message, room, "at offset 12: impossible length; the limit is 64 MiB");
    else
        return (size_t)blob_number(bytes + 12, 4);
    return 0;
}

bool blob_open(struct blob *blob, const uint8_t *bytes, size_t size, struct blob_error *error)
{
    *blob = (struct blob){.bytes = bytes, .size = size};
    size_t declared = blob_declared_size(bytes, size, error);
    if (!declared)
        return false;
    if (declared != size) {
        format(error->message, sizeof error->message,
               "at offset %u: %s; the header declares %u bytes",
               (unsigned)(size < declared ? size : declared),
               size < declared ? "truncated" : "bytes after the end", (unsigned)declared);
        return false;
    }
    uint8_t digest[SHA256_SIZE];
    sha256(bytes, size - BLOB_TRAILER_SIZE, digest);
    if (memcmp(digest, bytes + size - BLOB_TRAILER_SIZE, sizeof digest) != 0) {
        format(error->message, sizeof error->message, "at offset %u: damaged: the checksum differs",
               (unsigned)(size - BLOB_TRAILER_SIZE));
        return false;
    }
    return blob_open_written(blob, bytes, size, error);
}

bool blob_open_written(struct blob *blob, const uint8_t *bytes, size_t size,
                       struct blob_error *error)
{
    *blob = (struct blob){.bytes = bytes, .size = size};
    if (!read_sections(blob, error))
        return false;
    if (blob->needs & BLOB_WANTS_NETWORK_NAMESPACE)
        blob->needs &= ~(unsigned)BLOB_NEEDS_NETWORK_NAMESPACE;
    blob->target = blob_first(blob, BLOB_TARGET).kind;
    return check_presence(blob, error);
}
