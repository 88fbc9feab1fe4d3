#!/usr/bin/env bats
# bullec why. Where the kernel can be asked the same question, it is.
# shellcheck disable=SC2016,SC2088 # the entries are bulle's to expand
# shellcheck disable=SC2030,SC2031 # a helper runs in the subshell of the test that calls it

load ../helpers

@test "an allowed path names the rule, profile, file and line" {
    profile mine 'inherits = ["tool"]' "ro = [\"$OUTSIDE\"]"
    bullec mine -o "$BLOB"
    rm -r "$CONFIG"
    works bullec why "$BLOB" read "$OUTSIDE/file"
    prints "allowed: read $OUTSIDE/file"
    grep -qE "rule: ro  \\??$OUTSIDE$" <<<"$output"
    grep -qE 'from: profile mine, .*mine.toml:2$' <<<"$output"
    works bulle-exec "$BLOB" -- cat "$OUTSIDE/file"
}

@test "a grant of /proc gives nothing behind its links, however they are reached" {
    bullec tool -o "$BLOB"
    ln -s /proc/self/root top
    echo text >inside
    local root
    for root in /proc/self/root /proc//self/root /proc/thread-self/root top "top$PWD/top" \
        /proc/thread-self/root/.. top/.. //proc/self/./cwd/../../../../../../../.. \
        /dev/fd/../root /proc/thread-self/../../root "/proc/self/../..$PWD/top"; do
        exits 1 bullec why "$BLOB" read "$root$OUTSIDE/file"
        denied bulle-exec "$BLOB" -- cat "$root$OUTSIDE/file"
        works bullec why "$BLOB" read "$root$PWD/inside"
        works bulle-exec "$BLOB" -- cat "$root$PWD/inside"
    done
}

@test "a path is not allowed while a link in it is left to follow" {
    bullec tool -o "$BLOB"
    ln -s "$OUTSIDE/file" last
    ln -s "/proc/self/../..$PWD/last" through_proc
    ln -s missing/../last through_missing
    ln -s loop loop
    ln -s missing/new dangling
    works cat through_proc
    local link
    for link in through_proc through_missing loop; do
        exits 1 bullec why "$BLOB" write $link
    done
    works bullec why "$BLOB" write dangling
}

# advice_works VERB PATH COMMAND...
advice_works() {
    bullec tool -o "$BLOB"
    denied bulle-exec "$BLOB" -- "${@:3}"
    exits 1 bullec why "$BLOB" "$1" "$2"
    eval "bullec tool ${output##*to allow it: } -o \"\$BLOB\""
    works bullec why "$BLOB" "$1" "$2"
    works bulle-exec "$BLOB" -- "${@:3}"
}

@test "advice that gives away home, credentials or a way out has a caution" {
    mkdir "$HOME/.ssh"
    touch "$HOME/.bashrc" "$HOME/.ssh/key"
    bullec tool -o "$BLOB"
    for path in .bashrc .zshrc .local/bin/ls .config/bulle/config.toml; do
        exits 1 bullec why "$BLOB" write "$HOME/$path"
        prints "caution: what is written there can be run outside the sandbox"
    done
    exits 1 bullec why "$BLOB" write "$HOME/.ssh/key"
    prints "caution: credentials"
    exits 1 bullec why "$BLOB" read "$HOME"
    prints "caution: that grants all of the home directory"
    bullec tool,offline -o "$BLOB"
    exits 1 bullec why "$BLOB" connect "$OUTSIDE/socket"
    prints "caution: what listens there"
    exits 1 bullec why "$BLOB" read "$HOME/.bashrc"
    never_mentions caution
}

@test "the flag that a denial suggests does allow it" {
    script "$OUTSIDE/run" '#!/bin/sh'
    advice_works read "$OUTSIDE/file" cat "$OUTSIDE/file"
    advice_works write "$OUTSIDE/new" touch "$OUTSIDE/new"
    advice_works write "$HOME/new" sh -c 'echo >"$0"' "$HOME/new"
    advice_works exec "$OUTSIDE/run" env "$OUTSIDE/run"
}

@test "the suggested flag is right for a name with special characters" {
    for name in 'a b' 'a,b' 'a$HOME' 'a[1]*' "a'b"; do
        touch "$OUTSIDE/$name"
        advice_works read "$OUTSIDE/$name" cat "$OUTSIDE/$name"
    done
}

@test "symlinks are followed as the kernel follows them" {
    mkdir "$OUTSIDE/deep"
    touch file
    ln -s "$OUTSIDE/deep" out
    ln -s "$WORK/file" "$OUTSIDE/in"
    bullec tool -o "$BLOB"
    exits 1 bullec why "$BLOB" read out/../file
    prints "real path: $OUTSIDE/file"
    denied bulle-exec "$BLOB" -- cat out/../file
    works bullec why "$BLOB" read "$OUTSIDE/in"
    works bulle-exec "$BLOB" -- cat "$OUTSIDE/in"
}

@test "-C and HOME bind the roots" {
    bullec --ro '?~/notes' -o "$BLOB"
    exits 1 bullec why "$BLOB" write "$OUTSIDE/file"
    works bullec why -C "$OUTSIDE" "$BLOB" write "$OUTSIDE/file"
    exits 2 bullec why -C missing "$BLOB" write file
    bullec --ro '+~/notes/' -o "$BLOB"
    HOME=$OUTSIDE works bullec why "$BLOB" read '~/notes/todo'
    prints "real path: $OUTSIDE/notes/todo"
}

@test "a program whose interpreter is not granted is pointed out" {
    script "$OUTSIDE/run" '#!/bin/sh'
    bullec offline --rox "$OUTSIDE" -o "$BLOB"
    works bullec why "$BLOB" exec "$OUTSIDE/run"
    prints "cannot start without its interpreter: --rox $(realpath /bin/sh)"
    exits 126 bulle-exec "$BLOB" -- "$OUTSIDE/run"
}

@test "connect" {
    bullec tool -o open.blob
    bullec tool,offline -o closed.blob
    works bullec why open.blob connect localhost:443
    works bullec why open.blob connect '[::1]:443'
    exits 1 bullec why closed.blob connect localhost:443
    prints "profile offline"
    prints "to allow it:"
    exits 2 bullec why open.blob connect localhost
}

@test "env" {
    bullec offline --env-all-except PRIVATE -o "$BLOB"
    works bullec why "$BLOB" env PLAIN
    exits 1 bullec why "$BLOB" env PRIVATE
    exits 1 bullec why "$BLOB" env MY_TOKEN
    prints secret-shaped
    prints "to allow it: --env MY_TOKEN"
}

@test "syscall" {
    bullec offline -o "$BLOB"
    works bullec why "$BLOB" syscall read
    works bullec why "$BLOB" syscall ioctl
    prints "EPERM if arg1 == 0x5412"
    exits 1 bullec why "$BLOB" syscall io_uring_setup
    exits 1 bullec why "$BLOB" syscall socket
    exits 2 bullec why "$BLOB" syscall mounnt
    says '"mount"'
}

@test "a portable blob is linked in memory, and a stale one is called stale" {
    bullec offline --ro "$OUTSIDE/f*" --portable -o "$BLOB"
    works bullec why "$BLOB" read "$OUTSIDE/file"
    says "not linked"
    bullec offline --rw "$OUTSIDE" -o "$BLOB"
    rm -r "$OUTSIDE"
    exits 1 bullec why "$BLOB" read "$OUTSIDE/file"
    says stale
}

@test "misuse is exit 2" {
    bullec -o "$BLOB"
    exits 2 bullec why "$BLOB" read
    exits 2 bullec why "$BLOB" read ''
    exits 2 bullec why "$BLOB" raed file
    says '"read"'
}

@test "a path may start with a root, as in a dump, and a refused workspace is pointed out" {
    bullec tool -o "$BLOB"
    # shellcheck disable=SC2016 # bullec's variables
    local home='$HOME/.ssh' temporary='$TMP/file'
    exits 1 bullec why "$BLOB" read "$home"
    prints "real path: $HOME/.ssh"
    works bullec why "$BLOB" write "$temporary"
    works bullec why -C "$HOME" "$BLOB" read "$home"
    says "would not launch"
}

@test "a private view leaves out the other names of a granted file" {
    ln -s "$OUTSIDE/file" "$TOP/link"
    ln "$OUTSIDE/file" "$TOP/hard"
    bullec --private --ro "$OUTSIDE/file" -o "$BLOB"
    works bullec why "$BLOB" read "$OUTSIDE/file"
    exits 1 bullec why "$BLOB" read "$TOP/hard"
    exits 1 bullec why "$BLOB" read "$TOP/link"
    prints "the symlink $TOP/link is left out"
    prints "to allow it: --ro $TOP/link"
    bullec --private --ro "$TOP/link" -o "$BLOB"
    works bullec why "$BLOB" read "$TOP/link"
}

@test "protecting a socket does not grant it" {
    needs_abi 9
    bullec --protect "$OUTSIDE" -o "$BLOB"
    exits 1 bullec why "$BLOB" connect "$OUTSIDE/socket"
    bullec --protect "$OUTSIDE" --rw "$OUTSIDE" -o "$BLOB"
    works bullec why "$BLOB" connect "$OUTSIDE/socket"
}

@test "a portable blob is linked before a socket is asked about" {
    bullec --portable --rw "$TOP/outs*" -o "$BLOB"
    works bullec why "$BLOB" connect "$OUTSIDE/socket"
    says "once it is linked"
}

# agrees allowed|denied read|write PATH: of $BLOB, why says so and the kernel does so.
agrees() {
    local script='exec <"$0"'
    needs_namespaces
    [[ $2 == read ]] || script='exec 3<>"$0"'
    run bulle-exec --quiet "$BLOB" -- /bin/sh -c "echo started; $script" "$3"
    [[ ${lines[0]} == started && $status == "$([[ $1 == allowed ]] && echo 0 || echo 2)" ]]
    run bullec why "$BLOB" "$2" "$3"
    prints "$1: $2"
}

# bubble LINE [OPTION...]
bubble() {
    printf '%s\n' "$1" >"$TOP/bubble.conf"
    bullec --bubble "$TOP/bubble.conf" "${@:2}" -o "$BLOB"
}

@test "a read-only mount does not stop writing to a named pipe" {
    mkdir ~/data kept
    mkfifo ~/data/pipe kept/pipe
    bullec tool --ro ~/data --protect kept -o "$BLOB"
    agrees denied write ~/data/pipe
    agrees allowed write kept/pipe
    bullec tool --ro ~/data --hide kept --private -o "$BLOB"
    agrees allowed write ~/data/pipe
    agrees denied write kept/pipe
    bubble "ro-bind:$HOME/data:$WORK/kept"
    agrees allowed write kept/pipe
    bubble "ro-bind:$HOME/data:/data"
    agrees denied write /data/pipe
}

@test "a link leads nowhere if it passes a directory that the view leaves out" {
    mkdir "$OUTSIDE/left"
    ln -s "$OUTSIDE/left/../file" link
    bullec tool --private --ro "$OUTSIDE/file" -o "$BLOB"
    agrees denied read link
    bullec tool --private --ro "$OUTSIDE/file" --ro "$OUTSIDE/left" -o "$BLOB"
    agrees allowed read link
    bubble "ro-bind:$OUTSIDE/file:$OUTSIDE/file"
    agrees denied read link
    bubble "ro-bind:$OUTSIDE:$OUTSIDE"
    agrees allowed read link
}

@test "a link that cannot be followed does not lead into a view's own directory" {
    ln -s loop loop
    ln -s missing/../loop through_missing
    bullec tool --private -o "$BLOB"
    agrees denied write loop/new
    prints "too many symlinks"
    agrees denied write through_missing/new
    agrees allowed write "$TOP/new"
}

@test "in a bubble, a hole closes the links in it and is looked up again" {
    mkdir hidden
    touch file ~/file
    ln -s ../file hidden/link
    bubble "bind:$HOME/file:$HOME/place"
    agrees allowed read hidden/link
    agrees allowed write ~/place
    bubble "bind:$HOME/file:$HOME/place" --hide hidden --protect '?~/place/below'
    agrees denied read hidden/link
    agrees denied write ~/place
    ln -s ~/new hidden/out
    bubble "" --hide 'hid*'
    agrees denied write hidden/out
    bubble "bind:$OUTSIDE:$WORK/hidden" --hide '?*/file'
    works bullec why "$BLOB" read hidden/file
    prints "may still match it inside the bubble"
}

@test "a bind whose destination is a link lands where that leads" {
    touch file
    ln -s file link
    bubble "ro-bind:$OUTSIDE/file:$WORK/link"
    agrees denied write file
    agrees allowed read link
}

@test "on a view's shared mount a granted file can be written by its hard link, holes or not" {
    mkdir "$TOP/more" hidden
    ln "$OUTSIDE/file" "$TOP/hard"
    bullec tool --private=preferred --rw "$TOP/more" --rw "$OUTSIDE/file" --hide hidden -o "$BLOB"
    agrees allowed write "$TOP/hard"
    bullec tool --private --rw "$TOP/more" --rw "$OUTSIDE/file" --hide hidden -o "$BLOB"
    exits 1 bullec why "$BLOB" write "$TOP/hard"
}

@test "a view has no cache inside a hidden home that it shows" {
    mkdir ~/.cache
    bullec tool --private=preferred --rw "$OUTSIDE" -o "$BLOB"
    agrees allowed write ~/.cache/new
    bullec tool --private=preferred --rw "$OUTSIDE" --hide ~ -o "$BLOB"
    agrees denied write ~/.cache/new
}

@test "a write grant in the host's /dev/shm leaves the command none of its own" {
    git init -q
    bullec --sandbox workspace-write -o "$BLOB"
    works bullec why "$BLOB" write /dev/shm/new
    bullec --sandbox workspace-write --rw '+/dev/shm/granted/' -o "$BLOB"
    exits 1 bullec why "$BLOB" write /dev/shm/new
}
