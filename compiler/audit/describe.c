#include "compiler/audit/describe.h"

#include "compiler/audit/audit.h"
#include "compiler/audit/calls.h"
#include "compiler/emit/filters.h"
#include "compiler/merge/limits.h"
#include "stub/kernel.h"
#include "stub/status.h"

const char *describe_value(struct arena *arena, const struct blob_record *record)
{
    struct buffer value = {.arena = arena};
    for (const char *at = strchr(record->data, '=') + 1; *at; at++) {
        if (*at == BLOB_ROOT_MARK && record->flags & BLOB_ENV_ROOTED)
            buffer_add_text(&value, blob_root_name((enum blob_root)(*++at - 'A')));
        else
            buffer_add_char(&value, *at);
    }
    return buffer_text(&value);
}

static const char *describe_rule(struct arena *arena, const struct item *item)
{
    unsigned flags = item->record.flags;
    return text_format(arena, "%-3s %s%s%s%s", setting_rights_name(flags),
                       flags & BLOB_SKIP_MISSING ? "?" : "", flags & BLOB_CREATE ? "+" : "",
                       place_name(arena, item_place(item)),
                       flags & BLOB_CREATE_DIRECTORY ? "/" : "");
}

static const char *describe_variable(struct arena *arena, const struct item *item)
{
    const struct blob_record *record = &item->record;
    switch (record->kind) {
    case BLOB_ENV_PASS:
        return text_concat(arena, "pass ", record->data);
    case BLOB_ENV_WITHHOLD:
        return text_format(arena, "withhold %s%s", record->data,
                           record->flags & BLOB_ENV_SECRET ? " (secret-shaped)" : "");
    case BLOB_ENV_SET:
        return text_format(arena, "set %.*s=%s", (int)strcspn(record->data, "="), record->data,
                           describe_value(arena, record));
    default:
        return text_concat(
            arena, record->flags & BLOB_ENV_LEADING ? "prepend to PATH " : "append to PATH ",
            place_name(arena, item_place(item)));
    }
}

static const char *describe_deferred(struct arena *arena, const struct blob_record *record)
{
    if (record->kind == BLOB_DEFERRED_ENTRY)
        return text_format(arena, "%-3s %s", setting_rights_name(record->flags), record->data);
    if (record->kind == BLOB_DEFERRED_VARIABLE)
        return text_concat(arena, "with ", record->data);
    return text_format(arena, "the targets of links%s%s",
                       record->flags & BLOB_GRANT_COMMAND ? ", the command" : "",
                       record->flags & BLOB_GRANT_LIBRARIES ? ", the command's libraries" : "");
}

static const char *describe_hole(struct arena *arena, const struct item *item)
{
    const struct blob_record *record = &item->record;
    bool optional = record->flags & BLOB_SKIP_MISSING;
    return text_format(
        arena, "%s %s%s%s%s",
        item->section == BLOB_SOCKETS ? "unix"
        : record->kind == BLOB_HIDE   ? "hide"
                                      : "protect",
        optional ? "?" : "", place_name(arena, item_place(item)),
        record->flags & BLOB_HOLE_GIT ? ", and what it points to" : "",
        optional && item->section == BLOB_HOLES ? " (if missing, it can still be created)" : "");
}

static const char *describe_step(struct arena *arena, const struct item *item)
{
    static const char *const verbs[] = {"",
                                        "target",
                                        "target",
                                        "symlink to that target at",
                                        "empty directory",
                                        "devices",
                                        "processes",
                                        "PATH kept in",
                                        "start in"};
    const struct blob_record *record = &item->record;
    const char *place =
        record->kind == BLOB_VIEW_TEXT ? record->data : place_name(arena, item_place(item));
    if (!item->source)
        return text_format(arena, "%s %s", verbs[record->kind], place);
    return text_format(arena, "bind %s %s at %s",
                       setting_rights_name(record->flags & item->source->record.flags),
                       place_name(arena, item_place(item->source)), place);
}

static const char *describe_endpoint(struct arena *arena, const struct item *item)
{
    const struct blob_record *record = &item->record;
    if (item->section == BLOB_PORTS)
        return text_format(arena, "%s TCP port %u",
                           record->kind == BLOB_PORT_BIND ? "bind" : "connect to",
                           (unsigned)record->value);
    const char *host =
        strchr(record->data, ':') ? text_format(arena, "[%s]", record->data) : record->data;
    return text_format(arena, "host %s%s%s", record->kind == BLOB_HOST_SUBDOMAINS ? "*." : "", host,
                       record->value ? text_format(arena, ":%u", (unsigned)record->value) : "");
}

const char *describe_item(struct arena *arena, const struct item *item)
{
    switch (item->section) {
    case BLOB_RULES:
        return describe_rule(arena, item);
    case BLOB_ENVIRONMENT:
        return describe_variable(arena, item);
    case BLOB_LIMITS:
        return text_format(
            arena, "%s %s%s", blob_limit_name(item->record.kind),
            quantity_format(arena, item->record.value, limit_types[item->record.kind].unit),
            item->record.flags & BLOB_LIMIT_STRICT ? " (strict)" : "");
    case BLOB_HOLES:
    case BLOB_SOCKETS:
        return describe_hole(arena, item);
    case BLOB_VIEW:
        return describe_step(arena, item);
    case BLOB_PORTS:
    case BLOB_HOSTS:
        return describe_endpoint(arena, item);
    case BLOB_SEATBELT:
        return item->record.data;
    case BLOB_DEFERRED:
        return describe_deferred(arena, &item->record);
    default:
        return place_name(arena, item_place(item));
    }
}

const char *describe_network(const struct blob *blob)
{
    unsigned kind = blob_first(blob, BLOB_NETWORK).kind;
    if (blob->target == BLOB_MACOS)
        return kind == BLOB_NETWORK_FULL ? "full" : "none";
    if (!calls_allow_internet(blob))
        return "none";
    if (kind == BLOB_NETWORK_PORTS && calls_limit_sockets(blob, FILTER_TCP_ONLY))
        return "ports";
    if (kind == BLOB_NETWORK_PRIVATE && calls_limit_sockets(blob, FILTER_IP_ONLY))
        return blob->counts[BLOB_HOSTS] ? "hosts" : "loopback";
    return "full";
}

bool describe_has_mounts(const struct blob *blob)
{
    return blob->counts[BLOB_HOLES] || blob->counts[BLOB_VIEW];
}

const char *describe_unix_sockets(const struct blob *blob)
{
    static const uint32_t unix_stream[3] = {1, 1, 0};
    if (blob_first(blob, BLOB_NETWORK).flags & BLOB_UNIX_SOCKETS)
        return "its own, and those under a write grant";
    if (blob->target == BLOB_MACOS)
        return "none";
    for (unsigned abi = 1; abi < ABI_UNIX; abi++)
        if (bpf_may_allow(calls_try(blob, abi, "socket", unix_stream)))
            return "its own; before Linux 7.1, any";
    return "its own, from Linux 7.1; before that, only stream pairs";
}

const char *describe_workspace(struct arena *arena, const struct decoded *decoded)
{
    const struct item *stored = decoded_first(decoded, BLOB_WORKSPACE);
    return stored ? describe_item(arena, stored) : "the launch directory";
}

text_list describe_needs(struct arena *arena, const struct decoded *decoded)
{
    text_list needs = {0};
    const struct blob *blob = &decoded->blob;
    unsigned network = blob_first(blob, BLOB_NETWORK).kind;
    if (blob->target == BLOB_MACOS) {
        LIST_PUSH(arena, &needs,
                  blob->counts[BLOB_OUTER] ? "macOS, and an outer sandbox"
                                           : "macOS, with /usr/bin/sandbox-exec");
        if (!decoded_is_linked(decoded))
            LIST_PUSH(arena, &needs, "bullec link, on the machine that will run it");
        return needs;
    }
    LIST_PUSH(arena, &needs,
              blob->counts[BLOB_OUTER]
                  ? "seccomp, and an outer sandbox: it runs without Landlock too"
                  : "Linux 5.13, with Landlock (ABI 1) and seccomp");
    if (network == BLOB_NETWORK_PORTS)
        LIST_PUSH(arena, &needs, "for port rules: Linux 6.7 (Landlock ABI 4)");
    if (blob->counts[BLOB_SOCKETS])
        LIST_PUSH(arena, &needs, "for single Unix sockets: Linux 7.1 (Landlock ABI 9)");
    if (describe_has_mounts(blob) || network == BLOB_NETWORK_PRIVATE)
        LIST_PUSH(arena, &needs, "bulle-supervisor and user namespaces");
    LIST_EACH (limit, &decoded->sections[BLOB_LIMITS]) {
        unsigned kind = limit->record.kind;
        if (kind == BLOB_TIMEOUT)
            LIST_PUSH(arena, &needs,
                      "for the timeout: bulle-supervisor, and a delegated cgroup, Linux 6.12 or "
                      "user namespaces");
        else if (kind <= BLOB_PROCESSES)
            LIST_PUSH(arena, &needs,
                      text_format(arena, "for %s: bulle-supervisor and a delegated cgroup%s",
                                  blob_limit_name(kind),
                                  limit->record.flags & BLOB_LIMIT_STRICT
                                      ? ""
                                      : "; without the cgroup it runs, and warns"));
    }
    if (!decoded_is_linked(decoded))
        LIST_PUSH(arena, &needs, "bullec link, on the machine that will run it");
    return needs;
}
