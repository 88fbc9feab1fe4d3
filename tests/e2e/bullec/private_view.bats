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
    prints "/dev/shm/rw (in the host's /dev/shm)"
    prints "/dev/shm/ro (in the host's /dev/shm)"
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

@test "a bound that holds /dev/shm gives a launch only its own path there" {
    needs_namespaces
    needs unshare
    works bullec python,private --ro /dev -o "$TOP/without"
    local bound
    for bound in /dev/shm /dev; do
        works bullec python,private --ro /dev --param out=rw:$bound -o "$BLOB"
        # shellcheck disable=SC2016 # for the inner shell
        works unshare -Ucm --keep-caps sh -ec 'mount -t tmpfs none /dev/shm
            mkdir /dev/shm/given /dev/shm/other
            bulle-exec --with out=/dev/shm/given "$0" -- sh -c "ls /dev/shm; touch /dev/shm/given/new /dev/shm/new"
            bullec why "$0" write /dev/shm/other >/dev/null && find /dev/shm -type f' "$BLOB"
        prints_exactly $'given\n/dev/shm/given/new'
    done
    works bullec python,private --ro /dev --param in=ro:/dev -o "$BLOB"
    exits 1 bullec diff "$TOP/without" "$BLOB"
    prints "(in the host's /dev/shm)"
}

@test "a workspace or a given path is refused if the view's own /dev/shm would cover it" {
    needs_namespaces
    needs unshare
    works bullec python,private --param out=rw:/dev --param in=ro:/dev -o "$BLOB"
    local given
    for given in out=/dev/shm out=/dev in=/dev/shm; do
        exits 4 bulle-exec --with $given "$BLOB" -- true
        says "the private view has its own /dev/shm"
    done
    works bulle-exec --with in=/dev "$BLOB" -- true
    works unshare -Ucm --keep-caps sh -c 'mount -t tmpfs none /dev/shm && cd /dev/shm || exit
        bulle python,private -- touch lost
        bulle python,private --rw /dev/shm -- touch kept && ls'
    says "/dev/shm cannot be the workspace"
    prints_exactly kept
}

@test "a grant reaches the host when its root is a link into /dev/shm" {
    needs_namespaces
    needs unshare
    rm -rf "$HOME/.cache"
    ln -s /dev/shm/cache "$HOME/.cache"
    # shellcheck disable=SC2016 # for the inner shell
    works unshare -Ucm --keep-caps sh -ec 'mount -t tmpfs none /dev/shm
        mkdir -p /dev/shm/cache/own
        bulle -s workspace-write --rw "\$CACHE/own" -- touch ~/.cache/own/new
        bulle python,private --ro / --ro "\$CACHE/own" -- ls ~/.cache/own'
    prints_exactly new
}

@test "diff of portable blobs tells a user's grant of /dev/shm from a built-in profile's" {
    works bullec --portable python,private -o "$TOP/without"
    works bullec --portable python,private --rw /dev/shm -o "$BLOB"
    exits 1 bullec diff "$TOP/without" "$BLOB"
    prints "/dev/shm (not from a built-in profile"
    exits 1 bullec diff "$BLOB" "$TOP/without"
    prints "writing to named pipes"
    works bullec diff "$BLOB" "$BLOB"
}

@test "a portable blob's parameter that reaches the host's /dev/shm is a gain" {
    works bullec --portable python,private --ro /dev -o "$TOP/fresh"
    works bullec --portable python,private --ro /dev --rw /dev/shm -o "$TOP/shared"
    local bound
    for bound in rw:/dev/shm ro:/dev/shm ro:/dev; do
        works bullec --portable python,private --ro /dev --param "job=$bound" -o "$BLOB"
        exits 1 bullec diff "$TOP/fresh" "$BLOB"
        prints "(in the host's /dev/shm)"
        exits 1 bullec check --ceiling "$TOP/fresh" "$BLOB"
        works bullec check --ceiling "$TOP/shared" "$BLOB"
        works bullec diff "$BLOB" "$BLOB"
    done
}

@test "diff: a parameter that may replace a directory of the view's own is no gain if it stays" {
    local bound way
    mkdir "$HOME/notes"
    for way in --portable --portable=false; do
        works bullec tool,private $way --ro "\$HOME/notes" -o "$TOP/without"
        for bound in /tmp '~'; do
            works bullec tool,private $way --ro "\$HOME/notes" --param "job=ro:$bound" -o "$BLOB"
            works bullec diff "$BLOB" "$BLOB"
            exits 1 bullec diff "$BLOB" "$TOP/without"
            prints "writing to named pipes"
        done
    done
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

@test "a grant of a file that a wildcard hides draws that warning, and no other" {
    mkdir app node_modules
    touch .env app/.env node_modules/.env key.pem
    works bullec tool,guard --ro .env --ro app/.env --protect '*.pem' --ro key.pem -o "$BLOB"
    says "$WORK/.env is out of reach, since it is hidden"
    says "$WORK/app/.env is out of reach, since it is hidden"
    never_mentions "stays writable"
    works bullec tool,guard --ro node_modules/.env -o "$BLOB"
    says "node_modules/.env stays writable"
    never_mentions "out of reach"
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
