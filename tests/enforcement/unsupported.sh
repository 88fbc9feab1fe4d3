#!/bin/sh
# Without Landlock, nothing runs.
# shellcheck source=tests/enforcement/harness
. "${0%/*}/harness"

only_without_landlock() {
    only_in_guests
    only_below_abi 1
}

refuses() {
    exits 3 "$@"
    says "Landlock is switched off"
    [ ! -e started ] || fail "the command started"
}

test_the_command_never_starts() {
    only_without_landlock
    refuses bulle -- "$PROBE" write started
    refuses bulle tool,offline -- "$PROBE" write started
    refuses bulle --timeout 1m --memory 64M -- "$PROBE" write started
    allowed "$PROBE" write started
    [ -e started ]
}

test_a_blob_compiles_and_does_not_run() {
    only_without_landlock
    allowed bullec --timeout 1m -o "$TOP/blob" -- "$PROBE" write started
    refuses bulle-exec "$TOP/blob"
    refuses bulle-supervisor "$TOP/blob"
}

test_doctor_says_whether_landlock_is_there() {
    if [ "$ABI" = 0 ]; then
        refuses bulle doctor
        says "add landlock to the lsm= boot parameter"
    else
        allowed bulle doctor
        says "ABI $ABI"
    fi
}

LINUX_ONLY="Landlock" run_tests
