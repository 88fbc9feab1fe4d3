/* The evaluator's answers for connections. */
#include "compiler/model/evaluator.h"

#include "compiler/model/bpf.h"
#include "compiler/model/calls.h"
#include "compiler/model/evaluator_mounts.h"
#include "stub/blob/hosts.h"
#include "stub/system/kernel.h"

static struct access evaluate_port(const struct evaluator *evaluator, unsigned port)
{
    LIST_EACH (item, &evaluator->decoded->sections[BLOB_PORTS])
        if (item->record.kind == BLOB_PORT_CONNECT && item->record.value == port)
            return (struct access){true, .decider = item,
                                   .remark = "the port is granted, at any address"};
    return (struct access){.flag = text_format(evaluator->host->arena, "--connect-port %u", port),
                           .remark = "no rule grants that port"};
}

static const char *describe_way(const struct evaluator *evaluator, const char *host, unsigned port,
                                bool is_address)
{
    const struct blob *blob = &evaluator->decoded->blob;
    struct buffer text = {.arena = evaluator->host->arena};
    buffer_add_text(&text,
                    !hosts_is_direct_port(blob, host, port)
                        ? "only for programs that use the proxy, since the port is not written out"
                    : blob->needs & BLOB_NEEDS_USER_NAMESPACE
                        ? "for any program"
                        : "for any program; without user namespaces, for those that use the proxy");
    if (!is_address)
        buffer_add_text(&text, "; not if it resolves to a private address that is not listed");
    BLOB_EACH (secret, blob, BLOB_SECRETS)
        if (hosts_secret_applies(&secret, host, port))
            buffer_format(&text, "; the secret %s is sent there",
                          text_until(text.arena, secret.data, "="));
    return buffer_text(&text);
}

static struct access evaluate_host(const struct evaluator *evaluator, const char *host,
                                   unsigned port)
{
    const struct blob *blob = &evaluator->decoded->blob;
    struct ip_address address;
    bool local = text_equal(host, "localhost"),
         literal = hosts_parse_address(local ? "127.0.0.1" : host, &address);
    long index = hosts_find(blob, host, port);
    if (index >= 0 && (!literal || hosts_may_reach(blob, &address, port)))
        return (struct access){true,
                               .decider = &evaluator->decoded->sections[BLOB_HOSTS].items[index],
                               .remark = describe_way(evaluator, host, port, literal)};
    struct arena *arena = evaluator->host->arena;
    const char *name = strchr(host, ':') ? text_format(arena, "[%s]", host) : host;
    /* An older blob can have the name without its address. */
    if (local && index >= 0)
        name = "127.0.0.1";
    bool proxied = blob->counts[BLOB_HOSTS];
    return (struct access){
        .flag = text_format(arena, "--allow-host %s:%u%s", name, port,
                            proxied ? "" : ", with the profile \"network\""),
        .remark = proxied ? "the network is private, and the proxy does not list it"
                          : "the network is private, and has only the command's own servers"};
}

struct access evaluate_connection(const struct evaluator *evaluator, const char *host,
                                  unsigned port)
{
    const uint32_t tcp[3] = {strchr(host, ':') ? 10 : 2, 1, 0};
    const struct item *network = decoded_first(evaluator->decoded, BLOB_NETWORK);
    struct access access = {.decider = network, .flag = "put the profile \"network\" last"};
    /* --unix closes the internet, whatever the profiles say. */
    if (evaluator->decoded->sections[BLOB_SOCKETS].count)
        access.flag = text_format(evaluator->host->arena,
                                  "--connect-port %u, with the profile \"network\"", port);
    if (evaluator->decoded->blob.target == BLOB_MACOS && network->record.kind != BLOB_NETWORK_FULL)
        access.remark = "the Seatbelt profile allows no connection";
    else if (evaluator->decoded->blob.counts[BLOB_FILTERS] &&
             !bpf_may_allow(calls_try(&evaluator->decoded->blob, evaluator->abi, "socket", tcp)))
        access.remark = "the seccomp filter refuses to make the socket";
    else if (network->record.kind == BLOB_NETWORK_PORTS)
        access = evaluate_port(evaluator, port);
    else if (network->record.kind == BLOB_NETWORK_PRIVATE)
        access = evaluate_host(evaluator, host, port);
    else if (network->record.kind == BLOB_NETWORK_NONE && evaluator->abi >= ABI_TCP)
        access.remark = "Landlock refuses the connection";
    else
        access = (struct access){true, .decider = network, .remark = "the network is open"};
    return access;
}

struct access evaluate_socket(const struct evaluator *evaluator, const char *path)
{
    static const uint32_t stream[3] = {1, 1, 0};
    struct arena *arena = evaluator->host->arena;
    const struct blob *blob = &evaluator->decoded->blob;
    bool by_grant = blob_first(blob, BLOB_NETWORK).flags & BLOB_UNIX_SOCKETS;
    struct access reading = evaluate_path(evaluator, path, BLOB_READ);
    struct access access = evaluate_path(evaluator, path, BLOB_WRITE);
    bool hidden = reading.in_hole;
    const char *on_host = access.real;
    if (blob->counts[BLOB_VIEW]) {
        on_host = evaluator_behind_view(evaluator, access.real);
        access.by_rules = (reading.allowed || access.allowed) &&
                          evaluator_is_below_writable(evaluator, access.real);
    }
    access.allowed = by_grant && access.by_rules;
    access.remark =
        access.allowed ? "a write grant covers the socket" : "no rule grants the socket";
    access.flag = text_concat(arena, by_grant ? "--rw " : "--unix ",
                              evaluator_spell(evaluator, on_host ? on_host : access.real));
    LIST_EACH (item, &evaluator->decoded->sections[BLOB_SOCKETS]) {
        const char *granted = roots_locate(arena, &evaluator->roots, item_place(item));
        if (granted && on_host && path_within(granted, on_host))
            access = (struct access){true, .real = access.real, .decider = item,
                                     .remark = "the socket is granted"};
    }
    if (hidden || (blob->counts[BLOB_FILTERS] &&
                   !bpf_may_allow(calls_try(blob, evaluator->abi, "socket", stream))))
        return (struct access){.real = access.real,
                               .flag = access.flag,
                               .remark = hidden ? "the socket is hidden"
                                                : "the seccomp filter refuses to make the socket"};
    bool is_left_out = !access.allowed && evaluator_is_left_out(evaluator, access.real);
    if (evaluator->abi < ABI_UNIX && !(is_left_out && blob->needs & BLOB_NEEDS_USER_NAMESPACE))
        return (struct access){
            true, .real = access.real,
            .remark = is_left_out
                          ? "only without the private view: this kernel cannot confine Unix sockets"
                          : "this kernel cannot confine Unix sockets"};
    return access;
}
