#!/bin/sh
# Port rules, --unix and the private network, against servers outside the sandbox.
# shellcheck source=tests/enforcement/harness
. "${0%/*}/harness"

needs_namespaces() {
    [ "${GUEST:-}" ] || unshare -Un true || skip "needs user namespaces"
}

test_port_rules_are_refused_only_where_the_kernel_has_none() {
    for flag in --connect-port --bind-port; do
        if [ "$ABI" -ge 4 ]; then
            allowed bulle network $flag 1 -- "$PROBE" write started
        else
            exits 3 bulle network $flag 1 -- "$PROBE" write started
            says "Linux 6.7"
            [ ! -e started ]
        fi
    done
}

test_only_a_listed_port_can_be_connected_to() {
    only_from_abi 4
    allowed sends stream stream 0 network --connect-port PORT
    denied sends stream stream 0 network --connect-port 1
    denied sends stream stream 0 network --bind-port PORT
    denied sends stream stream 0 offline --connect-port PORT
}

test_port_rules_leave_only_the_netlink_socket_for_routes() {
    only_from_abi 4
    allowed bulle network -- "$PROBE" netlink 15
    for flag in --connect-port --bind-port; do
        allowed bulle network $flag 1 -- "$PROBE" netlink 0
        denied bulle network $flag 1 -- "$PROBE" netlink 15
    done
}

test_port_rules_close_udp() {
    only_from_abi 4
    allowed sends datagram datagram 0 network
    denied sends datagram datagram 0 network --connect-port PORT
    denied bulle network --bind-port 0 -- "$PROBE" bind datagram 0
}

test_port_rules_close_mptcp() {
    only_from_abi 4
    "$PROBE" bind mptcp 0 || skip "this kernel has no MPTCP"
    allowed sends mptcp stream 0 network
    denied sends mptcp stream 0 network --connect-port 1
}

test_port_rules_close_fast_open() {
    only_from_abi 4
    sends fast-open stream 0 network || skip "fast open is off"
    denied sends fast-open stream 0 network --connect-port 1
}

test_listening_needs_a_bind_port() {
    only_from_abi 4
    allowed bulle network --bind-port 0 -- "$PROBE" bind stream 0
    denied bulle network --bind-port 1 -- "$PROBE" bind stream 0
    denied bulle network --connect-port 1 -- "$PROBE" bind stream 0
    denied bulle network --connect-port 1 -- "$PROBE" listen
    # The stated gap.
    allowed bulle network --bind-port 1 -- "$PROBE" listen
}

# closes_unix_sockets POLICY...
closes_unix_sockets() {
    allowed sends stream stream "$OUTSIDE/socket" network --rw "$OUTSIDE"
    denied sends stream stream "$OUTSIDE/socket" "$@" --rw "$OUTSIDE"
    denied sends pair datagram "$OUTSIDE/socket" "$@" --rw "$OUTSIDE"
    denied sends stream stream "@bulle-test-$$" "$@"
    allowed bulle "$@" -- "$PROBE" stream-pair
}

test_port_rules_close_unix_sockets() {
    only_from_abi 4
    closes_unix_sockets network --connect-port 1
}

test_a_private_network_closes_unix_sockets() {
    needs_namespaces
    closes_unix_sockets loopback
    closes_unix_sockets network --allow-host a.test
}

test_unix_grants_one_socket_or_is_refused() {
    one=$OUTSIDE/one other=$OUTSIDE/other
    if [ "$ABI" -lt 9 ]; then
        exits 3 sends stream stream "$one" offline --unix "$one"
        says "Linux 7.1"
        return
    fi
    for profile in offline network; do
        allowed sends stream stream "$one" $profile --unix "$one"
        denied "$PROBE" serve stream "$one" "$PROBE" serve stream "$other" \
            bulle $profile --unix "$one" -- "$PROBE" send stream "$other"
        says "Permission denied"
    done
    denied sends stream stream 0 network --unix "?$one"
    allowed sends stream stream 0 network --unix "?$one" --connect-port PORT
}

test_a_private_loopback_has_only_its_own_servers() {
    needs_namespaces
    for kind in stream datagram; do
        allowed bulle loopback -- "$PROBE" serve $kind 0 "$PROBE" send $kind PORT
        allowed sends $kind $kind 0 network
    done
    for policy in network,loopback 'network --allow-host 127.0.0.1'; do
        # shellcheck disable=SC2086 # the policy is several words
        {
            denied sends stream stream 0 $policy
            # A datagram is sent without an error, so only the server can tell.
            exits 1 sends datagram datagram 0 $policy
            says "probe serve: refused"
        }
    done
}

test_the_proxy_reaches_a_listed_address_only() {
    # They have busybox's httpd and wget.
    only_in_guests
    httpd -f -p 127.0.0.1:8080 -h "$OUTSIDE" &
    server=$!
    trap 'kill $server' EXIT
    eventually wget -qO- http://127.0.0.1:8080/file
    allowed bulle network --allow-host 127.0.0.1:8080 -- wget -qO- http://127.0.0.1:8080/file
    says secret
    exits 1 bulle network --allow-host 127.0.0.1:8081 -- wget -qO- http://127.0.0.1:8080/file
    says "add --allow-host 127.0.0.1:8080"
    [ "$ABI" -ge 4 ] || return 0
    machine no-user-namespaces
    allowed bulle network --allow-host 127.0.0.1:8080 -- wget -qO- http://127.0.0.1:8080/file
    says secret
    exits 1 bulle network --allow-host 127.0.0.1:8081 -- wget -qO- http://127.0.0.1:8080/file
    says "add --allow-host 127.0.0.1:8080"
}

test_a_listed_port_of_the_loopback_is_reached_with_no_proxy() {
    needs_namespaces
    # shellcheck disable=SC2016 # for the inner shell
    allowed "$PROBE" serve stream 0 sh -c 'bulle network --allow-host "127.0.0.1:$1" -- "$0" send stream "$1"' "$PROBE" PORT
    denied sends stream stream 0 network --allow-host 127.0.0.1:1
}

# In a guest the machine itself loses them. Elsewhere a namespace of the test's own does.
without_user_namespaces() {
    if [ "${GUEST:-}" ]; then
        machine no-user-namespaces
        "$@"
    else
        unshare -Uc --keep-caps sh -c 'echo 0 >/proc/sys/user/max_user_namespaces &&
            exec setpriv --inh-caps=-all --ambient-caps=-all "$@"' sh "$@"
    fi
}

test_without_user_namespaces_a_list_of_hosts_lets_nothing_else_out() {
    only_from_abi 4
    needs_namespaces
    list='bulle network --allow-host 127.0.0.1 --'
    # shellcheck disable=SC2086 # the policy is several words
    {
        for kind in stream datagram; do
            allowed without_user_namespaces "$PROBE" serve $kind 0 bulle network -- "$PROBE" send $kind PORT
            denied without_user_namespaces "$PROBE" serve $kind 0 $list "$PROBE" send $kind PORT
        done
        for kind in mptcp fast-open; do
            denied without_user_namespaces "$PROBE" serve stream 0 $list "$PROBE" send $kind PORT
        done
        denied without_user_namespaces $list "$PROBE" bind stream 0
        denied without_user_namespaces $list "$PROBE" listen
        denied without_user_namespaces $list "$PROBE" netlink 4
        allowed without_user_namespaces $list "$PROBE" netlink 0
    }
}

test_a_private_network_is_refused_without_user_namespaces() {
    machine no-user-namespaces
    exits 3 bulle loopback -- "$PROBE" write started
    says "user.max_user_namespaces"
    [ ! -e started ]
    [ "$ABI" -lt 4 ] || return 0
    exits 3 bulle network --allow-host a.test -- "$PROBE" write started
    says "--allow-host needs Linux 6.7 or user namespaces"
    [ ! -e started ]
}

LINUX_ONLY="port, socket and host rules" run_tests
