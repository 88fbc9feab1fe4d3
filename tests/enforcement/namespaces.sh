#!/bin/sh
# Holes, modes and bubbles, on each kernel.
# shellcheck source=tests/enforcement/harness
. "${0%/*}/harness"

make_tree() {
    needs_namespaces
    mkdir -p a/b/kept
    echo text >a/b/kept/file
    echo text >spare
}

# stopped ACTION...: it fails with the hole, however the kernel words that, and works without.
stopped() {
    exits 1 bulle --protect a/b/kept -- "$PROBE" "$@"
    exits 1 bulle --hide a/b/kept -- "$PROBE" "$@"
    allowed bulle -- "$PROBE" "$@"
}

test_nothing_in_a_hole_can_be_changed() {
    make_tree
    for action in write chmod touch remove; do
        stopped $action a/b/kept/file
    done
    stopped mkdir a/b/kept/new
}

test_neither_a_hole_nor_an_ancestor_can_be_renamed() {
    make_tree
    for path in a/b/kept a/b a; do
        stopped rename $path $path.aside
        mv $path.aside $path
    done
}

test_a_link_is_no_way_into_a_hole() {
    only_from_abi 2
    make_tree
    ln -s a/b/kept/file symbolic
    stopped write symbolic
    stopped link a/b/kept/file hard
    stopped rename spare a/b/kept/file
}

test_proc_is_no_way_into_a_hole() {
    needs_linux "/proc"
    make_tree
    stopped write /proc/self/cwd/a/b/kept/file
    stopped write "/proc/self/root$PWD/a/b/kept/file"
    read -r shell _ </proc/self/stat
    exits 1 bulle -s external-sandbox --protect a -- "$PROBE" write "/proc/$shell/cwd/a/b/kept/file"
    allowed bulle -s external-sandbox --protect a -- "$PROBE" write spare
}

test_the_working_directory_can_be_protected() {
    make_tree
    exits 1 bulle --protect . -- "$PROBE" write spare
    allowed bulle --protect . -- "$PROBE" read spare
}

test_no_capability_is_left() {
    needs_linux "capabilities"
    make_tree
    allowed bulle --ro /proc --protect a -- cat /proc/self/status
    [ "$(grep -cE '^Cap(Inh|Prm|Eff|Amb):.0{16}$' "$TOP/output")" = 4 ] || fail "$(cat "$TOP/output")"
    denied bulle --protect a -- "$PROBE" call mount
}

test_a_view_shows_only_its_binds() {
    needs_linux "private views"
    needs_namespaces
    printf 'ro-bind:%s:/probe\nro-bind:%s:/data\n' "$PROBE" "$OUTSIDE" >"$TOP/conf"
    allowed bullec --bubble "$TOP/conf" -o "$TOP/blob"
    allowed bulle-exec "$TOP/blob" -- /probe read /data/file
    allowed bulle-exec "$TOP/blob" -- /probe mkdir new
    exits 1 bulle-exec "$TOP/blob" -- /probe write /data/file
    exits 1 bulle-exec "$TOP/blob" -- /probe read "/..$OUTSIDE/file"
}

test_with_a_hole_nothing_outside_the_write_grants_can_be_touched() {
    needs_linux "mount namespaces"
    make_tree
    echo text | tee "$TOP/beside" >"$HOME/file"
    for action in chmod touch; do
        for file in "$OUTSIDE/file" "$OUTSIDE" "$TOP/beside" "$HOME/file"; do
            denied bulle tool --ro "$OUTSIDE" --protect a -- "$PROBE" $action "$file"
            denied bulle -s workspace-write -- "$PROBE" $action "$file"
            allowed bulle tool --rw "$file" --protect a -- "$PROBE" $action "$file"
            chmod u+rwx "$file"
        done
    done
}

test_with_a_hole_files_still_move_between_write_grants() {
    only_from_abi 2
    make_tree
    allowed bulle --rw "$OUTSIDE" --protect a -- "$PROBE" rename spare "$OUTSIDE/spare"
    allowed bulle --rw "$OUTSIDE" --protect a -- "$PROBE" link "$OUTSIDE/spare" spare
}

test_a_hole_that_is_replaced_from_outside_is_cut_again() {
    needs_linux "mount namespaces"
    make_tree
    for view in false true; do
        rm -f ready go
        # shellcheck disable=SC2016 # the sandboxed shell expands it
        bulle tool --private=$view --rox "$PROBE" --hide spare -- sh -c ': >ready
            until [ -e go ]; do sleep 0.02; done
            for _ in $(seq 1000); do "$0" read spare || exit 0; sleep 0.02; done; exit 1' "$PROBE" >"$TOP/run" 2>&1 &
        eventually test -e ready
        echo new >new && mv new spare && : >go
        wait $! || fail "it stayed open: $(cat "$TOP/run")"
        grep -q "hidden again" "$TOP/run" || fail "$(cat "$TOP/run")"
    done
}

test_read_only_refuses_metadata() {
    for action in chmod touch; do
        denied bulle -s read-only -- "$PROBE" $action "$OUTSIDE/file"
        allowed bulle -s danger-full-access -- "$PROBE" $action "$OUTSIDE/file"
    done
}

test_without_user_namespaces_only_what_needs_them_is_refused() {
    machine no-user-namespaces
    mkdir .git
    for policy in '--protect .git' '--hide .git' '-s workspace-write'; do
        # shellcheck disable=SC2086 # it is two words
        exits 3 bulle $policy -- "$PROBE" mkdir ran
        says user.max_user_namespaces
    done
    exits 3 bulle bubble -b "$PROBE" -- mkdir ran
    [ ! -e ran ] || fail "it ran"
    allowed bulle -s read-only -- "$PROBE" read "$OUTSIDE/file"
    allowed bulle -s workspace-write --allow-git-writes -- "$PROBE" mkdir ran
}

run_tests
