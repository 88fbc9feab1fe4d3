#!/usr/bin/env bats
# What a blob holds, what is bound at launch, and which blobs are refused.
# shellcheck disable=SC2016,SC2088 # bullec expands the variables and the tilde

load ../helpers

compile_marker() {
    works bullec "$@" -o "$BLOB" -- touch started
    works bulle-exec "$BLOB"
    rm started
}

refused() {
    exits 4 bulle-exec "$BLOB"
    says "$1"
    [[ ! -e started ]]
}

# refused_after PYTHON MESSAGE: the checksum is right, so the reader itself must object.
refused_after() {
    needs python3
    compile_marker
    edit_blob "$BLOB" "$1"
    refused "$2"
}

@test "home is bound at launch" {
    mkdir "$TOP/other"
    echo first >"$HOME/notes"
    echo second >"$TOP/other/notes"
    works bullec tool --ro '~/notes' -o "$BLOB"
    works bulle-exec "$BLOB" -- cat "$HOME/notes"
    works env HOME="$TOP/other" bulle-exec "$BLOB" -- cat "$TOP/other/notes"
    denied env HOME="$TOP/other" bulle-exec "$BLOB" -- cat "$HOME/notes"
}

@test "an XDG directory is bound at launch, and cannot be moved to home" {
    mkdir -p "$HOME/.cache" "$TOP/cache"
    works bullec tool --rw '$CACHE' -o "$BLOB"
    works env XDG_CACHE_HOME="$TOP/cache" bulle-exec "$BLOB" -- touch "$TOP/cache/new"
    denied env XDG_CACHE_HOME="$TOP/cache" bulle-exec "$BLOB" -- touch "$HOME/.cache/new"
    denied env XDG_CACHE_HOME="$HOME" bulle-exec "$BLOB" -- touch "$HOME/new"
}

@test "the workspace is -C, else the compiled directory, else the launch directory" {
    mkdir "$TOP/second" "$TOP/third"
    works bullec tool -o "$TOP/free.blob"
    works bullec tool "$WORK" -o "$BLOB"
    cd "$TOP/second"
    works bulle-exec "$TOP/free.blob" -- touch free
    denied bulle-exec "$TOP/free.blob" -- touch "$WORK/free"
    works bulle-exec "$BLOB" -- touch compiled
    denied bulle-exec "$BLOB" -- touch "$TOP/second/compiled"
    works bulle-exec -C ../third ../policy.blob -- touch given
    denied bulle-exec -C ../third "$BLOB" -- touch "$WORK/given"
    [[ -e free && -e $WORK/compiled && -e $TOP/third/given ]]
}

@test "another user's home, checkout and temporary directory give the same bytes" {
    profile mine 'inherits = "git"' 'rw = ["+~/state/", "?$CACHE/x"]' 'env = ["PLACE=$HOME/x"]'
    works bullec mine -o "$BLOB" -- true
    mkdir "$TOP"/{work2,tmp2}
    cp -r "$HOME" "$TOP/home2"
    touch "$TOP/home2/.gitconfig"
    cd "$TOP/work2"
    works env HOME="$TOP/home2" TMPDIR="$TOP/tmp2" TZ=UTC-9 USER=other bullec mine -o second -- true
    cmp "$BLOB" second
    exits 1 grep -caF "$TOP" "$BLOB"
}

@test "order, repeats and covered rules leave no trace" {
    mkdir "$TOP/a"
    works bullec --ro "$OUTSIDE" --rw "$TOP/a" --env A --env B -o "$BLOB"
    works bullec --env B --env A --rw "$TOP/a/" --ro "$TOP/a" --ro "$OUTSIDE/file" \
        --ro "$TOP//outside/." -o second
    cmp "$BLOB" second
}

@test "a variable's value is read at launch and never stored" {
    works env API_TOKEN=at-compile bullec --env API_TOKEN -o "$BLOB" -- env
    exits 1 grep -ca at-compile "$BLOB"
    works env API_TOKEN=at-launch OTHER=dropped bulle-exec "$BLOB"
    prints_exactly API_TOKEN=at-launch
}

@test "a secret-shaped literal is refused with -o, and not repeated" {
    profile leaky 'env = ["DB_PASSWORD=hunter2"]'
    echo PLAIN=hunter2 >values
    for policy in --env=API_TOKEN=hunter2 --env=api_key=hunter2 leaky --env-file=values; do
        exits 2 bullec "$policy" -o "$BLOB"
        says "at launch"
        never_mentions hunter2
        [[ ! -e $BLOB ]]
    done
    works bullec --env COLOUR=blue -o "$BLOB" -- env
    works bulle-exec "$BLOB"
    prints_exactly COLOUR=blue
}

@test "bulle hands a secret over in memory, not in the stub's arguments or a file" {
    works bulle --env API_TOKEN=hunter2 -- env
    prints_exactly API_TOKEN=hunter2
    script "$TOP/bin/bulle-exec" '#!/bin/sh' 'echo "$@"' 'readlink "/proc/self/fd/$2"'
    cp "$BUILD/bulle" "$TOP/bin"
    works "$TOP/bin/bulle" gate --env API_TOKEN=hunter2 -- env
    prints /memfd:
    never_mentions hunter2
    script "$TOP/bin/bulle-supervisor" '#!/bin/sh' 'echo "$@"' 'readlink "/proc/self/fd/${1#--fd=}"'
    works "$TOP/bin/bulle" --timeout 1m --env API_TOKEN=hunter2 -- env
    prints /memfd:
    never_mentions hunter2
    exits 1 grep -rl hunter2 "$HOME" "$TMPDIR" "$WORK"
}

@test "a damaged blob is refused" {
    compile_marker
    printf '\377' | dd of="$BLOB" bs=1 seek=60 conv=notrunc status=none
    refused damaged
}

@test "a truncated or extended blob is refused" {
    compile_marker
    cp "$BLOB" whole
    for size in -1 -32 100 16 15 0; do
        head -c "$size" whole >"$BLOB"
        refused truncated
    done
    cat whole whole >"$BLOB"
    refused "bytes after the end"
}

@test "what is not a blob is refused" {
    refused "cannot open"
    echo 'ro = ["/usr", "/etc"]' >"$BLOB"
    refused "not a policy blob"
    BLOB=/dev/zero refused "not a policy blob"
    BLOB=$OUTSIDE refused "cannot read"
}

@test "a blob runs after a rewrite that changes nothing, and without provenance" {
    needs python3
    compile_marker
    cp "$BLOB" before
    edit_blob "$BLOB" pass
    cmp before "$BLOB"
    edit_blob "$BLOB" 'del sections["FROM"]'
    works bulle-exec "$BLOB"
    [[ -e started ]]
}

@test "whatever is unknown is refused by name" {
    refused_after 'header["version"] = 99' "unknown format version 99"
    refused_after 'sections["ZZZZ"] = [Record()]' '"ZZZZ" is unknown'
    refused_after 'sections["PATH"][0].flags |= 0x8000' "PATH: unknown flags 32768"
    refused_after 'sections["PATH"][0].root = 200' "PATH: unknown root 200"
    refused_after 'sections["PATH"][0].value = 1 << 16' "PATH: unknown value"
    refused_after 'sections["PATH"][0].value = 1' "PATH: inconsistent record"
    refused_after 'sections["NETW"][0].kind = 200' "NETW: unknown record kind 200"
}

@test "a missing section never means unconfined" {
    for tag in TRGT PATH NETW SCMP; do
        refused_after "del sections['$tag']" "\"$tag\" is missing"
    done
    refused_after 'sections["SCMP"] = []' "SCMP: cut short"
}

@test "a path cannot climb out of its root" {
    for path in .. a/../.. /etc a//b 'a\0b'; do
        refused_after "sections['PATH'][-1].data = b'$path'" "malformed data"
    done
}

@test "a blob for another processor is refused" {
    refused_after 'sections["TRGT"][0].kind ^= 1' "was compiled for"
}

@test "a required path that is gone makes the blob stale" {
    compile_marker --rw "$OUTSIDE"
    rm -r "$OUTSIDE"
    refused "stale: recompile"
}

@test "a symlink below a root makes the blob stale" {
    mkdir -p "$HOME/a/b" "$OUTSIDE/b"
    compile_marker --rw '~/a/b'
    rm -r "$HOME/a"
    ln -s "$OUTSIDE" "$HOME/a"
    refused "stale: recompile"
}

@test "an optional path that became a symlink is left out" {
    mkdir "$HOME/a"
    works bullec tool --ro '?~/a' -o "$BLOB"
    rmdir "$HOME/a"
    ln -s "$OUTSIDE" "$HOME/a"
    denied bulle-exec "$BLOB" -- cat "$HOME/a/file"
    says "not granted"
}

@test "the stub takes no grant, and a new command gains nothing" {
    works bullec -o "$BLOB" -- true
    exits 2 bulle-exec --ro "$OUTSIDE" "$BLOB"
    works bulle-exec "$BLOB" -- true
    exits 126 bulle-exec "$BLOB" -- cat /dev/null
}

@test "the output is replaced whole, and keeps its mode" {
    works bullec -o out
    chmod 600 out
    ln out old
    cp out copy
    works bullec tool -o out
    cmp old copy
    exits 1 cmp -s out old
    [[ $(stat -c %a out) == 600 && $(ls -A) == $'copy\nold\nout' ]]
}

@test "a failed compilation or write leaves the old output and nothing else" {
    echo old >out
    exits 2 bullec no-such-profile -o out
    exits 5 bash -c 'trap "" XFSZ; ulimit -f 1; exec bullec tool -o out'
    says "cannot write out"
    [[ $(<out) == old && $(ls -A) == out ]]
}

@test "a symlink at the output is replaced, not followed" {
    ln -s "$OUTSIDE/file" out
    works bullec -o out
    [[ ! -L out && $(<"$OUTSIDE/file") == secret ]]
}
