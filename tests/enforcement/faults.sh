#!/bin/sh
# Each system call of a launch with a cgroup fails in turn. tests/property/test_faults.py does the
# same for the launches that need no guest.
# shellcheck source=tests/enforcement/harness
. "${0%/*}/harness"

# calls PATTERN: "NAME N" for the Nth such call of any process in the log, from the start of the
# supervisor to that of the command. Those that the kernel never fails are left out.
calls() {
    awk -F '[ (]+' -v wanted="^($1)\$" '
        /execve\(".*\/probe"/ { exit }
        /execve\(".*supervisor"/ { started = 1 }
        { nth = ++seen[$1 " " $2] }
        started && $2 ~ wanted && $2 !~ /^(get.*id|set_tid_address|arch_prctl|rt_sigprocmask|exit.*)$/ { print $2, nth }
    ' "$TOP/calls" | sort -u
}

# never_escapes PATTERN POLICY...: the command exceeds its limit only if the launch has warned.
never_escapes() {
    only_in_guests
    not_through either "it counts the calls from the stub's hand-over to the supervisor"
    command -v strace >/dev/null || skip "strace is not installed"
    pattern=$1 faults=0
    shift
    bullec -o "$TOP/blob" "$@"
    strace -f -o "$TOP/calls" bulle-exec "$TOP/blob" || true
    calls "$pattern" >"$TOP/faults"
    while read -r name nth; do
        faults=$((faults + 1))
        if strace -f -o /dev/null -e "trace=$name" -e "inject=$name:error=ENOMEM:when=$nth" \
            bulle-exec "$TOP/blob" </dev/null >"$TOP/output" 2>&1; then
            echo "with call $nth of $name failing:"
            says "--nproc is not enforced here"
        fi
    done <"$TOP/faults"
    [ $faults -ge 10 ] || fail "only $faults calls were failed"
    # Those that a fault kept from being removed.
    find /sys/fs/cgroup -depth -name 'bulle-*' -exec rmdir {} +
}

test_no_failed_call_lifts_a_limit_unannounced() {
    never_escapes '[a-z0-9_]+' --nproc 2 -- "$PROBE" use-processes 2
    allowed bulle --nproc 3 -- "$PROBE" use-processes 2
}

test_nor_hides_that_the_policy_can_write_the_cgroups() {
    never_escapes 'open|openat|read' --nproc 2 --rw /sys/fs/cgroup -- "$PROBE" put /sys/fs/cgroup/delegated/shell/cgroup.procs 0
    allowed bulle-exec "$TOP/blob"
}

run_tests
