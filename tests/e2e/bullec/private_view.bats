#!/usr/bin/env bats
# What the audit says of a private view.

load ../helpers

@test "dump and show name it, and say what is done without user namespaces" {
    works bullec claude -o "$BLOB"
    works bullec dump "$BLOB"
    prints "private view: preferred"
    prints "without user namespaces: Landlock alone"
    works bullec dump --json "$BLOB"
    json '.private.level == "preferred" and .private.agent == "claude" and (.daemon_sockets | length) == 2'
    works bulle show --json tool -- true
    json '.kept_home == null'
}

@test "why agrees with the kernel" {
    needs_namespaces
    echo text >"$HOME/granted"
    echo text >"$HOME/key"
    works bullec claude --private --ro "$HOME/granted" -o "$BLOB"
    local path right expected
    for path in "$HOME"/{granted,key,new,.claude/new,.claude/daemon/new} "$OUTSIDE/file" /tmp/new /dev/shm/new /usr/new; do
        for right in read write; do
            [[ -e $path || $right == write ]] || continue
            # Writing that name in the view succeeds, and never reaches the host's file.
            [[ $right:$path != "write:$HOME/key" && $right:$path != "write:$OUTSIDE/file" ]] || continue
            expected=0
            # shellcheck disable=SC2016 # the sandboxed shell expands it
            bulle-exec "$BLOB" -- sh -c 'if [ $0 = read ]; then cat "$1"; else touch "$1"; fi' $right "$path" || expected=1
            exits $expected bullec why "$BLOB" $right "$path"
        done
    done
    exits 1 bullec why "$BLOB" write "$HOME/key"
    prints "never to the host's file"
    works bullec claude -o "$BLOB"
    works bullec why "$BLOB" write "$HOME/.claude/daemon/new"
    prints "without user namespaces: allowed"
}

@test "a grant inside /dev/shm reaches the host, though the rest of it stays fresh" {
    needs_namespaces
    needs unshare
    # shellcheck disable=SC2016 # for the inner shell
    works unshare -Ucm --keep-caps sh -ec 'mount -t tmpfs none /dev/shm
        mkdir /dev/shm/rw /dev/shm/ro /dev/shm/other
        bullec claude --private --rw /dev/shm/rw --ro /dev/shm/ro -o "$0"
        for path in /dev/shm/rw /dev/shm/ro /dev/shm/other; do
            bulle-exec "$0" -- sh -c "mkdir -p $path && touch $path/new" || echo refused $path
            bullec why "$0" read $path >/dev/null || echo left out $path
        done
        bullec why "$0" write /dev/shm/ro/new >/dev/null || find /dev/shm -type f' "$BLOB"
    prints_exactly $'refused /dev/shm/ro\nleft out /dev/shm/other\n/dev/shm/rw/new'
    works bullec claude --private -o "$TOP/without"
    exits 1 bullec diff "$TOP/without" "$BLOB"
    prints "/dev/shm/rw (the host's)"
    prints "/dev/shm/ro (the host's)"
    works bullec diff "$BLOB" "$BLOB"
}

@test "diff: losing it, or only preferring it, is wider" {
    local level
    for level in true preferred false; do
        works bullec tool --ro /etc --rwx . --private=$level -o "$TOP/$level"
    done
    exits 1 bullec diff "$TOP/true" "$TOP/preferred"
    prints wider
    exits 1 bullec diff "$TOP/preferred" "$TOP/false"
    prints "no longer: a private view"
    works bullec diff "$TOP/false" "$TOP/true"
    works bullec diff "$TOP/preferred" "$TOP/true"
}

@test "diff: no longer looking for a daemon is wider" {
    profile mine 'inherits = "tool"' "daemon_sockets = ['/tmp/mine-\$UID']"
    works bullec mine -o "$TOP/old"
    works bullec tool -o "$TOP/new"
    exits 1 bullec diff "$TOP/old" "$TOP/new"
    works bullec diff "$TOP/new" "$TOP/old"
}

@test "a Mac has none: asking is refused, and preferring is not" {
    exits 2 bullec tool --private --target macos -o "$BLOB"
    says private
    works bullec claude --target macos -o "$BLOB"
    works bullec dump --json "$BLOB"
    json '.private == null'
}
