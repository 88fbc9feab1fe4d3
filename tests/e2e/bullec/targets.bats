#!/usr/bin/env bats
# Blobs for the other Linux architecture, as far as this machine can tell. tests/kernels runs them.
# shellcheck disable=SC2016,SC2088 # the entries are bulle's to expand

load ../helpers

HERE=linux-$(uname -m) OTHER=linux-aarch64
[[ $HERE != "$OTHER" ]] || OTHER=linux-x86_64

# foreign FILE POLICY...
foreign() {
    works bullec --target "$OTHER" -o "$@"
}

@test "the stub refuses a foreign blob, naming both systems" {
    for target in "$OTHER" macos; do
        works bullec --target "$target" -o "$BLOB" -- /usr/bin/touch ran
        exits 4 bulle-exec "$BLOB"
        says "$target"
        says "$HERE"
    done
    [[ ! -e ran ]]
    works bullec --target "$HERE" -o "$BLOB" -- /usr/bin/touch ran
    works bulle-exec "$BLOB"
    [[ -e ran ]]
}

@test "so does link" {
    for target in "$OTHER" macos; do
        works bullec --target "$target" --portable -o "$BLOB"
        exits 4 bullec link "$BLOB" -o linked
        says "$target"
        says "$HERE"
    done
    [[ ! -e linked ]]
    works bullec --target "$HERE" --portable -o "$BLOB"
    works bullec link "$BLOB" -o linked
}

@test "naming this machine's target changes nothing" {
    bullec tool,git -o plain -- true
    bullec tool,git --target "$HERE" -o named -- true
    cmp plain named
}

@test "windows is refused with its reason, and an unknown target with the choices" {
    exits 2 bullec --target windows -o "$BLOB"
    says "neither Landlock nor Seatbelt"
    exits 2 bullec --target linux-riscv64 -o "$BLOB"
    says linux-aarch64
    [[ ! -e $BLOB ]]
}

@test "no built-in profile puts anything of this machine in the bytes" {
    mkdir "$TOP/elsewhere" "$TOP/second-home"
    for file in "$SOURCE"/profiles/*.toml; do
        name=$(basename "$file" .toml)
        foreign "$BLOB" "$name" -- true
        exits 1 grep -aF "${TOP#/}" "$BLOB"
        works env -iC "$TOP/elsewhere" HOME="$TOP/second-home" PATH=/nowhere \
            "$BUILD/bullec" --target "$OTHER" -o second "$name" -- true
        cmp "$BLOB" "$TOP/elsewhere/second"
    done
}

@test "whether a path is missing, a file or a link here makes no difference" {
    policy=(--ro "$TOP/place" --rw '~/place' -- "$TOP/program")
    foreign missing "${policy[@]}"
    ln -s "$OUTSIDE" "$TOP/place"
    touch "$HOME/place"
    cp /usr/bin/true "$TOP/program"
    foreign present "${policy[@]}"
    cmp missing present
    works bullec dump present
    never_mentions "$OUTSIDE"
    never_mentions libc.so
    bullec -o native "${policy[@]}"
    works bullec dump native
    prints "$OUTSIDE"
    prints libc.so
}

@test "globs and resolvers are deferred, and a blob with neither needs no link" {
    for entry in "$OUTSIDE/f*" which:ls; do
        foreign "$BLOB" --rox "$entry"
        works bullec dump "$BLOB"
        contains "${output#*deferred to bullec link:}" "rox $entry"
        prints "deferred to bullec link:"
        never_mentions "$OUTSIDE/file"
        never_mentions bin/ls
    done
    foreign "$BLOB" --rox /srv/data
    works bullec dump "$BLOB"
    never_mentions "bullec link"
}

@test "a command draws a note, unless linking will look it up" {
    foreign "$BLOB" -- /opt/tool
    says 'note: what "/opt/tool" needs cannot be looked up from here'
    works bullec why "$BLOB" exec /opt/tool
    foreign "$BLOB" --portable -- /opt/tool
    says_nothing
    foreign "$BLOB"
    says_nothing
}

@test "dump --bpf names calls by the target's numbers" {
    bullec --target linux-aarch64 -o "$BLOB"
    works bullec dump --bpf "$BLOB"
    prints "0xc00000b7 (linux-aarch64)"
    prints " 41 (pivot_root)"
    prints " 467 (open_tree_attr)"
    never_mentions linux-x86_64
    bullec --target linux-x86_64 -o "$BLOB"
    works bullec dump --bpf "$BLOB"
    prints " 155 (pivot_root)"
}

@test "why answers from an arm64 blob's rules and filter" {
    bullec --target linux-aarch64 --ro /srv/data -o "$BLOB"
    works bullec why "$BLOB" read /srv/data/file
    prints "going by this machine's files; the blob is for linux-aarch64"
    exits 1 bullec why "$BLOB" write /srv/data/file
    exits 1 bullec why "$BLOB" syscall mount
    works bullec why "$BLOB" syscall setxattrat
    exits 2 bullec why "$BLOB" syscall open
    says 'linux-aarch64 has no system call "open"'
    bullec --target linux-aarch64 -s read-only -o "$BLOB"
    exits 1 bullec why "$BLOB" syscall setxattrat
}

@test "diff ranks two foreign blobs, and takes a change of target as wider" {
    foreign narrow offline
    foreign wide network --ro /srv/data
    works bullec diff wide narrow
    exits 1 bullec diff narrow wide
    prints /srv/data
    prints network
    bullec offline -o native
    exits 1 bullec diff native narrow
    prints "different systems cannot be compared"
    exits 1 bullec diff narrow native
}

@test "check holds a foreign blob to assertions, and says what it cannot tell" {
    echo 'never_read = ["~/.ssh"]' >never.toml
    foreign "$BLOB" offline --ro '~/notes'
    works bullec check --assert never.toml "$BLOB"
    prints "warning[not-final]: the blob is for $OTHER"
    foreign "$BLOB" offline --ro '~/.ssh'
    exits 1 bullec check --assert never.toml "$BLOB"
    prints "error[assertion]"
}
