#!/usr/bin/env bats
# Everyday programs and awkward inputs, under the real kernel.
# shellcheck disable=SC2016 # the sandboxed shell or the loader expands these

load ../helpers

@test "git works from a compiled blob, and in one step" {
    needs git
    repository
    echo second >tracked
    works bullec tool,git,offline -o "$BLOB"
    works bulle-exec "$BLOB" -- git status --short
    prints_exactly " M tracked"
    works bulle-exec "$BLOB" -- git commit -qam second
    works bulle tool,git,offline -- git log --format=%s
    prints_exactly $'second\nfirst'
    denied bulle-exec "$BLOB" -- git hash-object "$OUTSIDE/file"
}

@test "git moves a file across directories, and pushes to a bare repository" {
    needs git
    (($("$PROBE" abi) >= 2)) || skip "Landlock ABI 1 refuses every rename across directories"
    repository
    mkdir d
    git init -q --bare remote.git
    works bulle git,offline -- git mv tracked d/tracked
    works bulle git,offline -- git commit -qm moved
    works bulle git,offline -- git push -q remote.git main
    works git -C remote.git ls-tree -r --name-only main
    prints_exactly d/tracked
}

@test "git needs no profile" {
    [[ -x /usr/bin/git ]] || skip "/usr/bin/git is not installed"
    repository
    works bulle -- /usr/bin/git status
    prints "working tree clean"
}

@test "ls runs with only /bin granted" {
    touch here
    works bulle offline --rox /bin -- /bin/ls
    prints_exactly here
}

@test "a shell script works from a compiled blob" {
    script count '#!/bin/sh' 'sort "$1" | wc -l >result'
    works bullec tool -o "$BLOB" -- ./count count
    works bulle-exec "$BLOB"
    [[ $(<result) == 2 ]]
    run --separate-stderr bulle-exec "$BLOB" -- ./count "$OUTSIDE/file"
    says "Permission denied"
}

@test "python3 works from a compiled blob" {
    needs python3
    local read='import sys; print(open(sys.argv[1]).read())'
    echo mine >file
    works bullec tool,offline -o "$BLOB"
    works bulle-exec "$BLOB" -- python3 -c "$read" file
    prints_exactly mine
    denied bulle-exec "$BLOB" -- python3 -c "$read" "$OUTSIDE/file"
}

@test "curl reaches a loopback server unless the blob is offline" {
    needs curl python3
    serve "$OUTSIDE"
    works bullec tool -o "$BLOB" -- curl -sS "http://127.0.0.1:$PORT/file"
    works bulle-exec "$BLOB"
    prints_exactly secret
    works bullec tool,offline -o "$BLOB" -- curl -sS "http://127.0.0.1:$PORT/file"
    exits 7 bulle-exec "$BLOB"
    prints_exactly ""
}

@test "offline, asyncio can wait for a thread" {
    needs python3
    works timeout 20 bulle tool,offline -- python3 -c '
import asyncio, time
asyncio.run(asyncio.to_thread(time.sleep, 0.05))
print("woken")'
    prints_exactly woken
}

@test "offline, Node can run a child" {
    needs node
    works bulle tool,offline -- node -p \
        'require("child_process").execFileSync("cat", {input: "piped"}).toString()'
    prints_exactly piped
}

@test "/dev/null and /dev/stdout work on a pipe and a file" {
    works bulle -- sh -c 'echo lost >/dev/null && echo piped >/dev/stdout'
    prints_exactly piped
    bulle -- sh -c 'echo filed >/dev/stdout' >"$OUTSIDE/log"
    [[ $(<"$OUTSIDE/log") == filed ]]
}

@test "/dev/stdout works on a terminal" {
    needs python3
    works on_terminal -- bulle -- sh -c 'test -t 1 && echo shown >/dev/stdout'
    prints shown
}

@test "--ro takes a device and a FIFO without reading them" {
    mkfifo "$OUTSIDE/fifo"
    works timeout 20 bulle --ro /dev/zero --rox "$OUTSIDE/fifo" -- true
    exits 126 timeout 20 bulle -- "$OUTSIDE/fifo"
    says "not an executable file"
}

@test "a workspace's name is literal, and grants no sibling" {
    local name
    mkdir "$TOP"/{star,we,a}
    touch "$TOP"/{star,we,a}/file
    for name in 'st*' 'we$ird' 'a,b [1] é "q"'; do
        mkdir "$TOP/$name"
        echo "$name" >"$TOP/$name/file"
        works bulle tool "$TOP/$name" -- cat file
        prints_exactly "$name"
        works bulle --ro "$TOP/$name" -- cat "$TOP/$name/file"
        for sibling in star we a; do
            denied bulle tool "$TOP/$name" --ro "$TOP/$name" -- cat "$TOP/$sibling/file"
        done
    done
}

@test "a package.json in home does not grant home" {
    echo '{}' >"$HOME/package.json"
    script "$HOME/bin/tool" '#!/bin/sh' 'read -r line <"$1"'
    denied bulle -- "$HOME/bin/tool" "$HOME/package.json"
    works bulle --ro "$HOME/package.json" -- "$HOME/bin/tool" "$HOME/package.json"
}

@test "home, what is above it and / are refused as the workspace" {
    local directory
    ln -s "$HOME" disguised
    works bullec -o "$BLOB" -- true
    for directory in "$HOME" "$TOP" / ./disguised; do
        exits 4 bulle "$directory" -- true
        says "as the workspace"
        exits 4 bulle-exec -C "$directory" "$BLOB"
        says "as the workspace"
        works bulle "$directory" --no-workspace -- true
    done
}

@test "home is refused as the workspace under a bind mount's name too, however HOME is spelled" {
    needs_namespaces
    local directory home
    local bound=(unshare -Ucm --keep-caps sh -c 'mount --bind "$0" "$1" && shift && exec "$@"')
    mkdir "$TOP/alias"
    ln -s "$HOME" "$OUTSIDE/link"
    works bullec -o "$BLOB" -- true
    for home in "$HOME" "$HOME/./" "$OUTSIDE/link"; do
        for directory in "$HOME" "$TOP"; do
            exits 4 "${bound[@]}" "$directory" "$TOP/alias" env HOME="$home" bulle-exec -C "$TOP/alias" "$BLOB"
            says "as the workspace"
        done
        works "${bound[@]}" "$WORK" "$TOP/alias" env HOME="$home" bulle-exec -C "$TOP/alias" "$BLOB"
        says_nothing
    done
}

@test "+ creates a private file or directory at launch, and not before" {
    works bullec --rw '+~/state/file' --rw '+~/cache/' -o "$BLOB" -- true
    [[ ! -e $HOME/state && ! -e $HOME/cache ]]
    works bulle-exec "$BLOB"
    works stat -c '%a %F' "$HOME/state/file" "$HOME/cache"
    prints_exactly $'600 regular empty file\n700 directory'
}

@test "a missing path is an error for writing, a warning for reading, and silent with ?" {
    exits 4 bulle --rw "$TOP/missing" -- true
    says "put ? before"
    works bulle --ro "$TOP/missing" -- true
    says "warning"
    works bulle --rw "?$TOP/missing" -- true
    never_mentions missing
}

@test "the command's status and death are passed on" {
    exits 42 bulle -- sh -c 'exit 42'
    exits 143 bulle -- sh -c 'kill -TERM $$'
}
