#!/bin/sh
# What the four rights allow and deny.
# shellcheck source=tests/enforcement/harness
. "${0%/*}/harness"

test_reading_needs_a_grant() {
    denied bulle -- "$PROBE" read "$OUTSIDE/file"
    denied bulle -- "$PROBE" read "$OUTSIDE"
    allowed bulle --ro "$OUTSIDE" -- "$PROBE" read "$OUTSIDE/file"
    allowed bulle --ro "$OUTSIDE" -- "$PROBE" read "$OUTSIDE"
}

test_every_change_needs_a_write_grant() {
    for action in "write $OUTSIDE/file" "write $OUTSIDE/new" "mkdir $OUTSIDE/directory" \
        "mkfifo $OUTSIDE/fifo" "symlink file $OUTSIDE/link" "rename $OUTSIDE/new $OUTSIDE/moved" \
        "remove $OUTSIDE/moved" "remove $OUTSIDE/directory"; do
        # shellcheck disable=SC2086 # the action is several words
        {
            denied bulle --rox "$OUTSIDE" -- "$PROBE" $action
            allowed bulle --rw "$OUTSIDE" -- "$PROBE" $action
        }
    done
}

test_executing_needs_the_execute_right() {
    cp "$PROBE" "$OUTSIDE/program"
    denied bulle --rw "$OUTSIDE" -- "$PROBE" exec "$OUTSIDE/program" abi
    allowed bulle --rox "$OUTSIDE" -- "$PROBE" exec "$OUTSIDE/program" abi
    allowed bulle --rwx "$OUTSIDE" -- "$PROBE" exec "$OUTSIDE/program" abi
}

test_a_file_grant_gives_no_sibling() {
    touch "$OUTSIDE/other"
    allowed bulle --ro "$OUTSIDE/file" -- "$PROBE" read "$OUTSIDE/file"
    denied bulle --ro "$OUTSIDE/file" -- "$PROBE" read "$OUTSIDE/other"
}

test_the_workspace_is_writable_and_not_executable() {
    cp "$PROBE" program
    allowed bulle -- "$PROBE" write new
    denied bulle --no-workspace -- "$PROBE" write new
    denied bulle -- "$PROBE" exec ./program abi
    allowed bulle git -- "$PROBE" exec ./program abi
    denied bulle git --no-workspace -- "$PROBE" exec ./program abi
}

test_a_read_only_file_cannot_be_emptied() {
    denied bulle --ro "$OUTSIDE" -- "$PROBE" truncate "$OUTSIDE/file"
    denied bulle --ro "$OUTSIDE" -- "$PROBE" open-truncating "$OUTSIDE/file" 0
    denied bulle --ro "$OUTSIDE" -- "$PROBE" open-truncating "$OUTSIDE/file" 3
    on_macos || denied bulle --ro "$OUTSIDE" -- "$PROBE" openat2-truncating "$OUTSIDE/file"
    [ -s "$OUTSIDE/file" ]
    allowed bulle --rw "$OUTSIDE" -- "$PROBE" open-truncating "$OUTSIDE/file" 1
    [ ! -s "$OUTSIDE/file" ]
}

test_links_and_renames_cross_directories() {
    only_from_abi 2
    mkdir a b
    touch a/f
    allowed bulle -- "$PROBE" link a/f b/f
    allowed bulle -- "$PROBE" rename a/f b/g
}

test_a_link_does_not_bring_a_file_inside() {
    denied bulle --ro "$OUTSIDE" -- "$PROBE" link "$OUTSIDE/file" here
    allowed bulle -- "$PROBE" symlink "$OUTSIDE/file" here
    denied bulle -- "$PROBE" read here
    allowed bulle --ro "$OUTSIDE" -- "$PROBE" read here
}

test_the_harmless_devices_work() {
    allowed bulle -- "$PROBE" write /dev/null
    allowed bulle -- "$PROBE" read /dev/zero
    allowed bulle -- "$PROBE" read /dev/urandom
}

test_a_read_only_device_takes_no_ioctl() {
    needs_linux "the entropy ioctl"
    allowed bulle --rw /dev/urandom -- "$PROBE" device-ioctl /dev/urandom
    allowed_below 5 bulle -- "$PROBE" device-ioctl /dev/urandom
}

test_a_directory_swapped_for_a_symlink_stops_the_launch() {
    needs_linux "grants by descriptor"
    mkdir -p "$TOP/granted/inner"
    bullec --ro "$TOP/granted/inner" -o "$TOP/blob" -- "$PROBE" write started
    allowed bulle-exec "$TOP/blob"
    rm started
    mv "$TOP/granted" "$TOP/elsewhere"
    ln -s elsewhere "$TOP/granted"
    exits 4 bulle-exec "$TOP/blob"
    says "stale: recompile"
    [ ! -e started ]
}

test_nesting_gives_the_narrower_rights() {
    needs_linux "nested sandboxes"
    set -- bulle tool --rox "$PROBE" --ro "$OUTSIDE" --
    allowed "$@" bulle tool --ro "$OUTSIDE" -- "$PROBE" read "$OUTSIDE/file"
    denied "$@" bulle -- "$PROBE" read "$OUTSIDE/file"
    denied "$@" bulle --rw "$OUTSIDE" -- "$PROBE" write "$OUTSIDE/file"
}

run_tests
