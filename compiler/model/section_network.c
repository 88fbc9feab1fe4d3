/* NETW: how much of the network there is. Ports, hosts and sockets have their own sections. */
#include "compiler/emit/filters.h"
#include "compiler/model/calls.h"
#include "compiler/model/sections.h"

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

static const char *describe_unix_sockets(const struct blob *blob)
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

static void add_headline(struct buffer *text, const struct decoded *decoded)
{
    buffer_add_line(text, "network: %s", describe_network(&decoded->blob));
    buffer_add_line(text, "unix sockets: %s", describe_unix_sockets(&decoded->blob));
}

static void add_to_summary(struct buffer *text, const struct decoded *decoded)
{
    buffer_add_line(text, "  network: %s", describe_network(&decoded->blob));
}

static void add_json(struct arena *arena, const struct decoded *decoded, json_t *json)
{
    json_object_set_new(json, "network", json_text(arena, describe_network(&decoded->blob)));
    json_object_set_new(
        json, "unix_sockets",
        json_boolean(blob_first(&decoded->blob, BLOB_NETWORK).flags & BLOB_UNIX_SOCKETS));
}

static void compare_network(struct comparison *comparison)
{
    const struct item *base = decoded_first(comparison->base, BLOB_NETWORK),
                      *own = decoded_first(comparison->candidate, BLOB_NETWORK);
    unsigned before = base->record.kind, after = own->record.kind;
    /* The filter of a private network lets sockets be made, and only the namespace holds them. */
    bool unheld = before == BLOB_NETWORK_PRIVATE && after != BLOB_NETWORK_PRIVATE &&
                  text_equal(describe_network(&comparison->candidate->blob), "full");
    if (unheld || (after == BLOB_NETWORK_FULL && before != BLOB_NETWORK_FULL))
        comparison_gain(comparison, "network", "full", item_origin(own, 0));
    if (after == BLOB_NETWORK_PRIVATE &&
        (before == BLOB_NETWORK_NONE || before == BLOB_NETWORK_PORTS))
        comparison_gain(comparison, "network", "a private loopback", item_origin(own, 0));
    if (own->record.flags & ~base->record.flags & BLOB_UNIX_SOCKETS)
        comparison_gain(comparison, "network", "Unix sockets under a write grant", NULL);
}

static void add_needs(struct arena *arena, const struct decoded *decoded, text_list *needs)
{
    if (decoded->blob.needs & BLOB_NEEDS_PORT_RULES)
        LIST_PUSH(arena, needs, "for port rules: Linux 6.7 (Landlock ABI 4)");
    if (decoded->blob.needs & BLOB_NEEDS_NETWORK_NAMESPACE)
        section_add_namespace_need(arena, &decoded->sections[BLOB_NETWORK], needs);
}

const struct section_type section_network = {
    .section = BLOB_NETWORK,
    .add_headline = add_headline,
    .add_to_summary = add_to_summary,
    .add_json = add_json,
    .compare = compare_network,
    .add_needs = add_needs,
};
