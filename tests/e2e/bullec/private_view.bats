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

@test "a symlink that a command could have made does not widen the view" {
    local link
    mkdir "$HOME/.claude"
    ln -s /dev/shm memory
    ln -s "$HOME/.claude" settings
    for link in --ro=memory --rw=settings --rw=memory; do
        works bulle show claude "$link" --json
        json '.private | .stays_fresh == ["/dev/shm"] and .shares_mount == []'
    done
    says "/dev/shm is not granted"
    works bulle show claude --rw /dev/shm --rw "$HOME/.claude" --json
    json '.private | .stays_fresh == [] and (.shares_mount | length) == 2'
}

@test "a bound that brings the host's /dev/shm draws a warning" {
    works bullec python,private --param out=rw:/dev/shm -o "$BLOB"
    says "the python profile lets every launch write all of it"
    works bullec python,private --param out=rw:/dev/shm/jobs -o "$BLOB"
    says_nothing
    works bullec tool,private --param out=rw:/dev/shm -o "$BLOB"
    says_nothing
}

@test "--ro inside /dev/shm is said to stay writable only where it can" {
    needs_namespaces
    needs unshare
    # shellcheck disable=SC2016 # for the inner shell
    works unshare -Ucm --keep-caps sh -ec 'mount -t tmpfs none /dev/shm
        mkdir /dev/shm/true /dev/shm/preferred
        for level in true preferred; do
            bullec python --private=$level --ro /dev/shm/$level -o "$0"
        done' "$BLOB"
    says "/dev/shm/preferred stays writable"
    never_mentions /dev/shm/true
}

@test "a grant or a workspace inside a hidden directory draws a warning" {
    mkdir "$OUTSIDE/inner"
    works bullec tool,private --hide "$OUTSIDE" --rw "$OUTSIDE/inner" -o "$BLOB"
    says "$OUTSIDE/inner is out of reach, since $OUTSIDE is hidden"
    works bulle show tool,private "$OUTSIDE/inner" --hide "$OUTSIDE"
    says "the workspace $OUTSIDE/inner is out of reach, since $OUTSIDE is hidden"
    works bullec tool,private --hide "$OUTSIDE/inner" --rw "$OUTSIDE" -o "$BLOB"
    says_nothing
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
