#!/usr/bin/env bats
# Reading anywhere does not include what is typed in another terminal.
# shellcheck disable=SC2016 # the sandboxed shell expands these

load ../helpers

# Sets $OTHER to a terminal in which a line has been typed.
other_terminal() {
    needs python3
    in_background python3 -c 'import os, sys, time
main, own = os.openpty()
os.write(main, b"typed\n" * 9)
os.symlink(os.ttyname(own), sys.argv[1])
print(flush=True)
time.sleep(60)' "$TOP/terminal"
    OTHER=$(readlink "$TOP/terminal")
}

@test "the modes cannot read it, and why agrees" {
    other_terminal
    local policy
    for policy in '-s read-only' '-s workspace-write --allow-git-writes' 'tool --ro /'; do
        # shellcheck disable=SC2086 # it is several words
        works bullec $policy -o "$BLOB"
        denied bulle-exec "$BLOB" -- head -n1 "$OTHER"
        exits 1 bullec why "$BLOB" read "$OTHER"
        works bulle-exec "$BLOB" -- sh -c 'cat "$0" && head -c1 /dev/urandom && ls / /dev /dev/shm' "$OUTSIDE/file"
        run bullec check "$BLOB"
        never_mentions host-pts
    done
    needs_namespaces
    denied bulle -s workspace-write -- head -n1 "$OTHER"
}

@test "a grant of the terminals opens it, and check and diff say so" {
    other_terminal
    works bullec -s read-only -o "$TOP/old"
    works bullec -s read-only --ro /dev/pts -o "$BLOB"
    works bulle-exec "$BLOB" -- head -n1 "$OTHER"
    prints_exactly typed
    run bullec check "$BLOB"
    prints host-pts
    exits 1 bullec diff "$TOP/old" "$BLOB"
    works bullec diff "$BLOB" "$TOP/old"
}

@test "with a hole, not even a grant of everything opens it" {
    needs_namespaces
    other_terminal
    touch kept
    works bulle -s danger-full-access -- head -n1 "$OTHER"
    missing bulle -s danger-full-access --protect kept -- head -n1 "$OTHER"
    missing bulle tool --ro /dev --protect kept -- head -n1 "$OTHER"
    works bulle -s danger-full-access --protect kept -- python3 -c 'import os; os.openpty()'
}

@test "the command's own terminal can still be read by its name" {
    needs_namespaces
    needs python3
    works on_terminal -- bulle -s workspace-write -- sh -c 'stty size <"$(tty)" && stty size </dev/tty'
}

@test "with a hole, System V IPC is the command's own" {
    needs_namespaces
    needs ipcmk unshare
    touch kept
    works unshare -Uci sh -c 'ipcmk -Q >/dev/null; bulle tool --protect kept -- ipcrm -q 0; ipcs -q | grep -c ^0x
        bulle tool -- ipcrm -q 0; ipcs -q | grep -c ^0x; true'
    prints_exactly $'1\n0'
}
