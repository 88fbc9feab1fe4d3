#!/bin/sh
# The private view and the check for an agent's daemon, on each kernel.
LINUX_ONLY="mount namespaces"
# shellcheck source=tests/enforcement/harness
. "${0%/*}/harness"

# missing COMMAND...: the probe ran, and did not find its file.
missing() {
    exits 1 "$@"
    says "No such file"
}

# A profile whose daemon lives in $OUTSIDE, so that no test touches the machine's /tmp.
make_agent() {
    mkdir -p "$HOME/.config/bulle/profiles" "$OUTSIDE/daemon-$(id -u)"
    SOCKET=$OUTSIDE/daemon-$(id -u)/socket
    printf '%s\n' 'inherits = "network"' 'private = "preferred"' \
        "daemon_sockets = [\"$OUTSIDE/daemon-\$UID\"]" "$@" \
        >"$HOME/.config/bulle/profiles/agent.toml"
}

test_only_what_is_granted_exists() {
    needs_namespaces
    echo secret >"$HOME/key"
    for file in "$OUTSIDE/file" "$HOME/key"; do
        missing bulle --private -- "$PROBE" read "$file"
        missing bulle --private -- "$PROBE" read "/../..$file"
        missing bulle --private --ro /proc -- "$PROBE" read "/proc/self/root$file"
        allowed bulle --private --ro "$file" -- "$PROBE" read "$file"
    done
}

test_another_process_is_no_way_to_the_hosts_files() {
    needs_to_see_outside_processes
    needs_namespaces
    read -r shell _ </proc/self/stat
    allowed "$PROBE" read "/proc/$shell/root$OUTSIDE/file"
    denied bulle --private --ro /proc -- "$PROBE" read "/proc/$shell/root$OUTSIDE/file"
    denied bulle claude -- "$PROBE" write "/proc/$shell/root$OUTSIDE/file"
    denied bulle claude -- "$PROBE" write "/proc/$shell/mem"
}

# The kept home and /tmp are writable, and a grant inside them must not inherit that.
test_a_grant_keeps_its_own_rights() {
    needs_namespaces
    mkdir "$HOME/data"
    for directory in "$HOME/data" "$OUTSIDE"; do
        for action in write chmod touch remove; do
            echo text >"$directory/file"
            denied bulle --private --ro "$directory" -- "$PROBE" $action "$directory/file"
            allowed bulle --private --rw "$directory" -- "$PROBE" $action "$directory/file"
        done
        cp "$PROBE" "$directory/program"
        denied bulle --private --rw "$directory" -- "$PROBE" exec "$directory/program" abi
        allowed bulle --private --rox "$directory" -- "$PROBE" exec "$directory/program" abi
    done
}

test_a_read_only_grant_cannot_be_linked_into_the_home() {
    needs_namespaces
    mkdir "$HOME/data"
    echo text >"$HOME/data/file"
    exits 1 bulle --private --ro "$HOME/data" -- "$PROBE" link "$HOME/data/file" "$HOME/second"
    exits 1 bulle --private --ro "$HOME/data" -- "$PROBE" rename "$HOME/data" "$HOME/aside"
    allowed bulle --private --ro "$HOME/data" -- "$PROBE" mkdir "$HOME/second"
}

test_what_is_written_in_the_home_is_kept_apart() {
    needs_namespaces
    allowed bulle --private -- "$PROBE" mkdir "$HOME/made"
    [ ! -e "$HOME/made" ] || fail "it is in the real home"
    allowed bulle --private -- "$PROBE" touch "$HOME/made"
    mkdir other && cd other
    missing bulle --private -- "$PROBE" touch "$HOME/made"
}

test_the_temporary_directories_are_fresh_for_each_run() {
    needs_namespaces
    for directory in /tmp /var/tmp /dev/shm /run; do
        for _ in 1 2; do
            allowed bulle --private -- "$PROBE" mkdir "$directory/made-by-${TOP##*/}"
        done
        [ ! -e "$directory/made-by-${TOP##*/}" ] || fail "it is in the host's $directory"
    done
}

test_no_socket_outside_can_be_reached() {
    needs_namespaces
    mkdir "$TOP/run"
    export XDG_RUNTIME_DIR="$TOP/run"
    for socket in "$OUTSIDE/socket" "$HOME/socket" "$TOP/run/socket"; do
        missing sends stream stream "$socket" --private
    done
    allowed sends stream stream "$OUTSIDE/socket" --private --rw "$OUTSIDE"
}

test_the_command_cannot_change_the_view() {
    needs_namespaces
    for call in mount open_tree; do
        denied bulle --private -- "$PROBE" call $call
    done
}

test_holes_are_cut_in_it() {
    needs_namespaces
    echo text >file
    denied bulle --private --protect file -- "$PROBE" write file
    denied bulle --private --hide file -- "$PROBE" read file
    allowed bulle --private -- "$PROBE" write file
}

test_an_added_directory_shares_a_mount_and_no_more() {
    needs_namespaces
    only_from_abi 2
    make_agent
    mkdir "$TOP/added"
    echo text >file
    allowed bulle agent --rw "$TOP/added" -- "$PROBE" link file "$TOP/added/second"
    allowed bulle agent --rw "$TOP/added" -- "$PROBE" rename file "$TOP/added/file"
    for action in read write remove; do
        denied bulle agent --rw "$TOP/added" -- "$PROBE" $action "$OUTSIDE/file"
    done
    denied bulle agent --rw "$TOP/added" -- "$PROBE" mkdir "$TOP/new"
    allowed bulle agent --rw "$TOP/added" -- "$PROBE" mkdir "$HOME/.cache/new"
    [ ! -e "$HOME/.cache/new" ] || fail "it is in the real cache"
}

test_a_socket_in_the_shared_directory_is_closed_or_said_to_be_open() {
    needs_namespaces
    make_agent
    mkdir "$TOP/added"
    if [ "$ABI" -ge 9 ]; then
        denied sends stream stream "$OUTSIDE/socket" agent --rw "$TOP/added"
    else
        allowed sends stream stream "$OUTSIDE/socket" agent --rw "$TOP/added"
        says "sockets in $TOP are within reach"
    fi
    missing sends stream stream "$OUTSIDE/socket" agent --rw "$TOP/added" --private
    ! grep -q "within reach" "$TOP/output" || fail "it warns of separate mounts"
}

test_a_daemon_that_the_view_leaves_out_is_no_obstacle() {
    needs_namespaces
    make_agent
    missing sends stream stream "$SOCKET" agent
}

test_a_daemon_within_a_write_grant_stops_the_launch() {
    needs_namespaces
    make_agent
    exits 3 sends stream stream "$SOCKET" agent --rw "$OUTSIDE"
    says "daemon"
    says "$SOCKET"
    allowed bulle agent --rw "$OUTSIDE" -- "$PROBE" mkdir ran
}

# daemon_is_out_of_reach POLICY...: by the kernel's doing from ABI 9, and by a refusal before.
daemon_is_out_of_reach() {
    if [ "$ABI" -ge 9 ]; then
        denied sends stream stream "$SOCKET" "$@"
    else
        exits 3 sends stream stream "$SOCKET" "$@"
        says "within reach"
    fi
    allowed bulle "$@" -- "$PROBE" mkdir ran
    make_agent 'deny = ["unix-sockets"]'
    denied sends stream stream "$SOCKET" "$@"
}

test_without_the_view_a_daemon_is_out_of_reach_too() {
    make_agent
    daemon_is_out_of_reach agent --private=false
}

test_without_user_namespaces_a_daemon_is_out_of_reach_too() {
    machine no-user-namespaces
    make_agent
    daemon_is_out_of_reach agent
}

test_without_user_namespaces_only_a_preferred_view_is_done_without() {
    machine no-user-namespaces
    exits 3 bulle --private -- "$PROBE" mkdir ran
    says user.max_user_namespaces
    [ ! -e ran ] || fail "it ran"
    allowed bulle claude -- "$PROBE" mkdir ran
    says "no private view"
    says user.max_user_namespaces
    denied bulle claude -- "$PROBE" read "$OUTSIDE/file"
    denied bulle claude -- "$PROBE" mkdir "$HOME/new"
}

run_tests
