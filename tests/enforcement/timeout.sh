#!/bin/sh
# A supervised run leaves nothing behind, however it ends and whatever holds its processes.
# The tree is in tests/tools/probe_trees.c.
# shellcheck source=tests/enforcement/harness
. "${0%/*}/harness"

# A guest must give the mechanism that is asked for. Another machine gives what it has.
held_by() {
    case $1 in
    cgroup) only_in_guests ;;
    subreaper) only_from_abi 6 ;;
    "pid namespace") only_below_abi 6 ;;
    esac
    [ -z "${GUEST:-}" ] || [ "$1" = cgroup ] || machine no-cgroup
    allowed bulle show --timeout 1s
    [ "${GUEST:-}" ] || grep -qF "($1" "$TOP/output" || skip "timeouts here use no $1"
    says "($1"
}

nothing_is_left() {
    allowed "$PROBE" tree-gone "${1:-now}"
    [ ! -e expired ] || fail "the tree ended by itself"
    eventually no_cgroup_is_left
    rm ready
}

# times_out STATUS THEN: on a busy machine, time can be up before the tree has grown.
times_out() {
    for timeout in 300ms 2s 5s; do
        rm -f terminated
        status=0
        setsid bulle --timeout "$timeout" -- "$PROBE" tree "$2" >"$TOP/output" 2>&1 || status=$?
        [ ! -e ready ] || break
    done
    [ "$status" = "$1" ] || fail "exit $status, not $1: $(cat "$TOP/output")"
}

# With STOP, the command first stops its parent if it can, and its process group.
timeout_ends_the_tree() {
    times_out 124 "$1"
    says "timed out"
    [ -e terminated ] || fail "no TERM came before the KILL"
    nothing_is_left
}

exit_ends_the_tree() {
    allowed bulle --timeout 1m -- "$PROBE" tree exit
    nothing_is_left
}

# The command kills its parent if it can, and then its process group, itself included.
killing_from_inside_ends_the_tree() {
    # In a session its parent is the launcher, whose death is a failure of the sandbox.
    [ "${WAY:-}" = session ] && killed=5 || killed=137
    exits "$killed" setsid bulle --timeout 1m -- "$PROBE" tree KILL
    nothing_is_left soon
}

start_tree() {
    bulle --timeout 1m -- "$PROBE" tree stay 2>"$TOP/errors" &
    front=$!
    eventually test -e ready
    denied "$PROBE" tree-gone now
    keeper=$(grep -ls "^PPid:.$front\$" /proc/[0-9]*/status | cut -d / -f 3)
}

has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

killing_from_outside_ends_the_tree() {
    start_tree
    kill -KILL "$front"
    exits 137 wait "$front"
    if [ "${WAY:-}" ]; then
        nothing_is_left soon
        not_through "$WAY" "the last step, killing the keeper, which is no child of the caller's"
    fi
    eventually has_ended "$keeper"
    nothing_is_left

    start_tree
    kill -KILL "$keeper"
    exits 5 wait "$front"
    grep "the supervisor failed or was killed" "$TOP/errors"
    nothing_is_left
}

every_ending_is_clean() {
    exit_ends_the_tree
    killing_from_inside_ends_the_tree
    killing_from_outside_ends_the_tree
}

test_without_supervision_the_tree_lives_on() {
    not_through either "closing a sandbox ends every process"
    allowed bulle -- "$PROBE" tree exit
    denied "$PROBE" tree-gone now
}

test_a_cgroup_ends_the_tree_at_the_timeout() {
    held_by cgroup
    timeout_ends_the_tree stay
    timeout_ends_the_tree STOP
}

test_a_cgroup_ends_the_tree_on_an_exit_or_a_kill() {
    held_by cgroup
    every_ending_is_clean
}

test_a_subreaper_ends_the_tree_at_the_timeout() {
    held_by subreaper
    [ "${BULLE_TEST_ABI:-}" ] || timeout_ends_the_tree stay
    timeout_ends_the_tree STOP
}

test_a_subreaper_ends_the_tree_on_an_exit_or_a_kill() {
    held_by subreaper
    every_ending_is_clean
}

test_a_pid_namespace_ends_the_tree_at_the_timeout() {
    held_by "pid namespace"
    [ "${BULLE_TEST_ABI:-}" ] || timeout_ends_the_tree stay
    timeout_ends_the_tree STOP
}

test_a_pid_namespace_ends_the_tree_on_an_exit_or_a_kill() {
    held_by "pid namespace"
    every_ending_is_clean
}

test_a_cgroup_needs_no_user_namespace() {
    machine no-user-namespaces
    held_by cgroup
    exit_ends_the_tree
    if [ "$ABI" -ge 6 ]; then
        timeout_ends_the_tree STOP
    else
        # Nothing keeps the command from stopping the supervisor here, so --strict must refuse.
        timeout_ends_the_tree stay
        allowed bulle --timeout 1m -- "$PROBE" abi
        says "the command can stop its supervisor"
        exits 3 bulle offline --strict --timeout 1m -- "$PROBE" abi
        says "cannot stop"
    fi
}

test_a_limit_alone_also_ends_the_tree_with_the_command() {
    only_in_guests
    allowed bulle --memory 64M -- "$PROBE" tree exit
    nothing_is_left
}

test_a_timeout_is_refused_only_when_nothing_can_hold_the_tree() {
    machine no-cgroup no-user-namespaces
    if [ "$ABI" -ge 6 ]; then
        exit_ends_the_tree
    else
        exits 3 bulle --timeout 1m -- "$PROBE" write started
        says "--timeout needs user namespaces"
        says "user.max_user_namespaces"
        [ ! -e started ]
        allowed bulle --timeout 0 -- "$PROBE" write started
    fi
}

LINUX_ONLY="the supervisor" run_tests
