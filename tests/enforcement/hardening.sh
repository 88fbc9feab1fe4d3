#!/bin/sh
# What is always on.
# shellcheck source=tests/enforcement/harness
. "${0%/*}/harness"

start_outsider() {
    sleep 60 &
    outsider=$!
    trap 'kill $outsider' EXIT
}

test_dangerous_calls_are_refused() {
    needs_linux "seccomp"
    for call in TIOCSTI wide-TIOCSTI TIOCLINUX mount open_tree; do
        allowed "$PROBE" call $call
        denied bulle -- "$PROBE" call $call
    done
}

refuses_optional_call() {
    needs_linux "seccomp"
    "$PROBE" call "$1" || skip "this kernel refuses $1 to everyone"
    denied bulle -- "$PROBE" call "$1"
}

test_io_uring_is_refused() {
    refuses_optional_call io_uring_setup
}

test_the_keyring_is_refused() {
    refuses_optional_call keyctl
    refuses_optional_call add_key
}

test_bpf_is_refused() {
    refuses_optional_call bpf
}

test_no_new_privileges() {
    needs_linux "prctl"
    allowed bulle -- "$PROBE" no-new-privileges
}

test_another_process_keeps_its_limits() {
    needs_linux "prlimit"
    start_outsider
    allowed "$PROBE" limit "$outsider"
    denied bulle -- "$PROBE" limit "$outsider"
    allowed bulle -- "$PROBE" limit self
}

test_an_outside_process_gets_no_signal_where_the_kernel_can() {
    needs_to_see_outside_processes
    start_outsider
    allowed "$PROBE" signal "$outsider"
    allowed_below 6 bulle -- "$PROBE" signal "$outsider"
}

test_an_outside_process_keeps_its_environment() {
    needs_to_see_outside_processes
    needs_linux "/proc"
    start_outsider
    allowed "$PROBE" read "/proc/$outsider/environ"
    denied bulle tool -- "$PROBE" read "/proc/$outsider/environ"
    allowed bulle tool -- "$PROBE" read /proc/self/environ
}

test_debuggers_work_inside() {
    needs_linux "ptrace"
    allowed bulle -- "$PROBE" debug-child
}

test_descriptors_are_closed_unless_kept() {
    denied bulle -- "$PROBE" descriptor 7 7<"$OUTSIDE/file"
    allowed bulle --keep-fd 7 -- "$PROBE" descriptor 7 7<"$OUTSIDE/file"
    for descriptor in 3 4 5 6; do
        denied bulle -- "$PROBE" descriptor $descriptor
    done
}

test_an_inherited_descriptor_gives_only_its_own_access() {
    allowed bulle -- "$PROBE" read /dev/stdin <"$OUTSIDE/file"
    denied bulle -- "$PROBE" write /dev/stdin <"$OUTSIDE/file"
    denied bulle -- "$PROBE" read "$OUTSIDE/file" <"$OUTSIDE"
}

run_tests
