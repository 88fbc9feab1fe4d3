#!/bin/sh
# For the guest "apparmor", where the user's own profile refuses user namespaces as Ubuntu's kernel
# does, and the supervisor has the profile that it prints.
# shellcheck source=tests/enforcement/harness
. "${0%/*}/../enforcement/harness"

test_only_the_supervisor_gets_user_namespaces() {
    exits 1 unshare -U true
    exits 0 bulle --protect "$OUTSIDE" --private --timeout 1m -- true
    mkdir "$TOP/copy"
    cp "$BUILD"/bulle* "$TOP/copy"
    exits 3 "$TOP/copy/bulle" --protect "$OUTSIDE" -- true
    says "needs user namespaces"
}

test_doctor_and_show_answer_for_the_supervisor() {
    exits 0 bulle doctor
    says "yes  with mounts"
    exits 0 bulle show --private
    ! grep "NO PRIVATE VIEW" "$TOP/output" || fail "show tried in its own process"
}

test_a_command_has_the_second_profile_and_gets_no_user_namespace() {
    exits 0 bulle --rox /usr --ro /proc --timeout 1m -- sh -c 'cat /proc/self/attr/current; true'
    says "//&opt.bulle.bulle-supervisor-command (enforce)"
    exits 1 bulle --rox /usr --timeout 1m -- unshare -U true
    says "Permission denied"
    exits 1 bulle --rox /usr --protect "$OUTSIDE" -- sh -c 'unshare -U true; exit'
    says "Permission denied"
}

test_a_command_does_not_regain_them_by_running_the_supervisor() {
    exits 0 bulle-supervisor --try-namespaces
    exits 3 bulle --rox "/usr,$BUILD" --rw /proc --timeout 1m -- bulle-supervisor --try-namespaces
}

test_a_path_with_unusual_characters_gets_its_profile() {
    exits 0 /opt/odd*/bulle-supervisor --try-namespaces
}

run_tests
