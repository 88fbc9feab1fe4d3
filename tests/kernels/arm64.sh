#!/bin/sh
# The cross-compiled stub and supervisor enforce blobs from an x86-64 machine. The guest has no
# compiler: its blobs are those of tests/kernels/compile.
# shellcheck source=tests/enforcement/harness
. "${0%/*}/../enforcement/harness"

# under BLOB ACTION...
under() {
    blob=$1
    shift
    bulle-exec "/opt/blobs/$blob" -- "$PROBE" "$@"
}

# answers ANSWER BLOB CALL...: the blob "none" is no sandbox. See call.c.
answers() {
    answer=$1 launch="bulle-exec /opt/blobs/$2 --"
    [ "$2" != none ] || launch=
    shift 2
    for call; do
        # shellcheck disable=SC2086 # each is several words, or none
        allowed ${wrapper:-} $launch "$BUILD/call" "$call"
        grep -qx "$answer" "$TOP/output" || fail "$launch $call: not $answer: $(cat "$TOP/output")"
    done
}

# needs_right BLOBS-WITH BLOBS-WITHOUT ACTION...
needs_right() {
    with=$1 without=$2
    shift 2
    mkdir "$HOME/granted"
    cp "$PROBE" "$HOME/granted/file"
    for name in $without; do denied under "$name" "$@"; done
    for name in $with; do allowed under "$name" "$@"; done
}

test_this_is_an_unprivileged_user_on_arm64() {
    [ "$(uname -m)" = aarch64 ]
    [ "$(id -u)" != 0 ]
    allowed under plain no-new-privileges
    denied "$PROBE" no-new-privileges
}

test_reading_needs_a_grant() {
    needs_right "ro rox rw rwx" plain read "$HOME/granted/file"
    denied under rwx read "$OUTSIDE/file"
}

test_writing_needs_the_write_right() {
    needs_right "rw rwx" "plain ro rox" write "$HOME/granted/file"
}

test_executing_needs_the_execute_right() {
    needs_right "rox rwx" "plain ro rw" exec "$HOME/granted/file" abi
}

# Landlock misses these on Linux 6.1, so it is the filter that refuses them.
test_a_read_only_file_cannot_be_emptied() {
    file=$HOME/granted/file
    needs_right "" ro truncate "$file"
    denied under ro open-truncating "$file" 0
    denied under ro openat2-truncating "$file"
    [ -s "$file" ]
    allowed under rw open-truncating "$file" 1
    allowed "$PROBE" truncate "$file"
    allowed "$PROBE" open-truncating "$file" 0
    allowed "$PROBE" openat2-truncating "$file"
}

# sends KIND BLOB
sends() {
    "$PROBE" serve "$1" 0 bulle-exec "/opt/blobs/$2" -- "$PROBE" send "$1" PORT
}

test_offline_stops_tcp_and_udp() {
    for kind in stream datagram; do
        allowed sends $kind network
        denied sends $kind offline
        says "not permitted"
    done
    allowed under offline stream-pair
}

# refuses BLOB CONTROL CALL...
refuses() {
    strict=$1 control=$2
    shift 2
    answers reached "$control" "$@"
    answers EPERM "$strict" "$@"
}

test_dangerous_calls_are_refused() {
    refuses plain none TIOCSTI wide-TIOCSTI TIOCLINUX io_uring_setup io_uring_enter \
        io_uring_register add_key request_key keyctl bpf
}

# Outside a namespace of their own, the kernel refuses most of these to any user.
test_mounting_is_refused() {
    wrapper="unshare -Urm"
    refuses plain none mount umount2 pivot_root open_tree move_mount fsopen fsconfig fsmount \
        fspick mount_setattr
}

test_another_process_keeps_its_limits() {
    sleep 60 &
    outsider=$!
    trap 'kill $outsider' EXIT
    allowed "$PROBE" limit "$outsider"
    denied under plain limit "$outsider"
    allowed under plain limit self
}

test_read_only_refuses_changes_to_metadata() {
    touch file
    for action in chmod touch; do
        allowed under plain $action file
        denied under read-only $action file
    done
    allowed under read-only read file
    refuses read-only plain fchmod fchmodat fchown fchownat utimensat setxattr lsetxattr fsetxattr \
        removexattr lremovexattr fremovexattr FS_IOC_SETFLAGS
}

# Linux 6.1 has none of these calls, so EPERM can only come from the filter.
test_calls_that_libseccomp_does_not_know_are_refused() {
    answers ENOSYS none open_tree_attr
    answers EPERM plain open_tree_attr
    answers ENOSYS plain fchmodat2 setxattrat removexattrat file_setattr
    answers EPERM read-only fchmodat2 setxattrat removexattrat file_setattr
    answers ENOSYS read-only getxattrat
}

# On a busy machine, time can be up before the tree has grown.
times_out() {
    for time in 1s 10s; do
        [ -e ready ] || exits 124 setsid bulle-exec /opt/blobs/$time -- "$PROBE" tree stay
    done
    says "timed out"
    [ -e ready ] || fail "the tree never grew"
    [ ! -e expired ] || fail "the tree ended by itself"
    allowed "$PROBE" tree-gone now
    eventually no_cgroup_is_left
}

test_a_timeout_ends_the_tree_in_a_cgroup() {
    allowed bulle-exec /opt/blobs/1m -- cat /proc/self/cgroup
    says /bulle-
    times_out
}

test_a_timeout_ends_the_tree_in_a_pid_namespace() {
    machine no-cgroup
    allowed bulle-exec /opt/blobs/1m -- readlink /proc/self/ns/pid
    [ "$(cat "$TOP/output")" != "$(readlink /proc/self/ns/pid)" ] || fail "no pid namespace"
    times_out
}

test_a_hole_holds() {
    mkdir kept
    echo text >kept/file
    for hole in protect hide; do
        denied under $hole write kept/file
        denied under $hole rename kept moved
        allowed under $hole write spare
    done
    allowed under protect read kept/file
    denied under hide read kept/file
    allowed under plain write kept/file
    allowed under plain rename kept moved
}

test_an_x86_64_blob_is_refused_with_both_names() {
    exits 4 under x86-64 write ran
    says linux-x86_64
    says linux-aarch64
    [ ! -e ran ]
    allowed under plain write ran
}

run_tests
