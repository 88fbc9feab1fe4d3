#!/bin/sh
# Whether anything arrives at a server outside the sandbox.
# shellcheck source=tests/enforcement/harness
. "${0%/*}/harness"

test_offline_stops_tcp_and_udp() {
    for kind in stream datagram; do
        allowed sends $kind $kind 0 network
        denied sends $kind $kind 0 offline
        denied bulle offline -- "$PROBE" bind $kind 0
    done
}

test_offline_stops_mptcp() {
    needs_linux "MPTCP"
    "$PROBE" bind mptcp 0 || skip "this kernel has no MPTCP"
    allowed sends mptcp stream 0 network
    denied sends mptcp stream 0 offline
}

# Protocol 0 lists addresses and routes, and 15 hears of the machine's devices.
test_offline_leaves_only_the_netlink_socket_for_routes() {
    needs_linux "netlink"
    allowed bulle offline -- "$PROBE" netlink 0
    allowed bulle network -- "$PROBE" netlink 15
    denied bulle offline -- "$PROBE" netlink 15
}

test_offline_stops_a_32_bit_call() {
    needs_linux "32-bit calls"
    "$PROBE" 32-bit-socket || skip "this kernel has no 32-bit entry point"
    denied bulle offline -- "$PROBE" 32-bit-socket
}

test_offline_stops_a_datagram_pair_from_reaching_a_named_socket() {
    needs_linux "abstract sockets"
    for kind in pair raw-pair; do
        allowed sends $kind datagram "$OUTSIDE/socket" network --rw "$OUTSIDE"
        denied sends $kind datagram "$OUTSIDE/socket" offline
        denied sends $kind datagram "$PWD/socket" offline
        denied sends $kind datagram "@bulle-test-$$" offline
    done
}

test_offline_keeps_stream_pairs() {
    allowed bulle offline -- "$PROBE" stream-pair
}

test_offline_has_unix_sockets_only_where_they_are_confined() {
    denied sends stream stream "$OUTSIDE/socket" offline --rw "$OUTSIDE"
    if [ "$ABI" -ge 9 ]; then
        allowed bulle offline -- "$PROBE" bind stream own
    else
        denied bulle offline -- "$PROBE" bind stream own
    fi
    mkdir -p "$HOME/.config/bulle/profiles"
    echo 'allow = ["unix-sockets"]' >"$HOME/.config/bulle/profiles/sockets.toml"
    allowed sends stream stream "$OUTSIDE/socket" offline,sockets --rw "$OUTSIDE"
    denied sends stream stream 0 offline,sockets
}

test_a_unix_socket_with_no_grant_is_denied_where_the_kernel_can() {
    allowed sends stream stream "$OUTSIDE/socket" network --rw "$OUTSIDE"
    allowed_below 9 sends stream stream "$OUTSIDE/socket" network
    ! on_macos || return 0
    allowed "$PROBE" serve stream "@bulle-test-$$" "$PROBE" send stream "@bulle-test-$$"
    allowed_below 6 sends stream stream "@bulle-test-$$" network
}

test_strict_refuses_a_gap_and_states_it() {
    needs_linux "Landlock's gaps"
    if [ "$ABI" -ge 9 ]; then
        allowed bulle --strict -- "$PROBE" abi
    else
        exits 3 bulle --strict -- "$PROBE" abi
        says "cannot stop"
        [ "$ABI" -lt 6 ] || says 'deny = ["unix-sockets"]'
    fi
    [ "$ABI" -lt 6 ] || allowed bulle offline --strict -- "$PROBE" abi
}

run_tests
