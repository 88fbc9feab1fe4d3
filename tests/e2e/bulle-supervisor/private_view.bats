#!/usr/bin/env bats
# What the private view holds, and how it goes with the other features. What it keeps out on each
# kernel is in tests/enforcement/private_view.sh.
# shellcheck disable=SC2016,SC2154 # the sandboxed shell expands these; bats sets stderr

load ../helpers

# A command that works only in a private view.
OWN_TMP='[ "$(echo own >/tmp/file && cat /tmp/file)" = own ]'

@test "a flag, a profile, a key and a default each ask for it, and the flag can decline" {
    needs_namespaces
    profile mine 'private = true'
    missing bulle tool --private -- cat "$OUTSIDE/file"
    missing bulle tool,private -- cat "$OUTSIDE/file"
    missing bulle tool,mine -- cat "$OUTSIDE/file"
    denied bulle tool,mine --private=false -- cat "$OUTSIDE/file"
    denied bulle tool -- cat "$OUTSIDE/file"
    config '[defaults]' 'private = "preferred"'
    missing bulle tool -- cat "$OUTSIDE/file"
    config '[defaults]' 'private = false'
    denied bulle claude -- cat "$OUTSIDE/file"
}

@test "every agent prefers it, and says that it is in a sandbox" {
    needs_namespaces
    local agent
    for agent in claude codex opencode pi; do
        works bulle "$agent" -- sh -c "$OWN_TMP"' && echo "$BULLE_SANDBOX"'
        prints_exactly 1
        says_nothing
    done
}

@test "a value that is none of the three is refused where it stands" {
    profile mine 'private = "yes"'
    exits 2 bulle mine -- true
    says 'mine.toml:1:'
    says 'true, false or "preferred"'
    exits 2 bulle --private=maybe -- true
    says "true, false, preferred"
}

@test "a grant is at its usual place, with the links that lead to it and bare ancestors" {
    needs_namespaces
    mkdir -p "$HOME/dotfiles/tool" "$HOME/.config"
    echo setting >"$HOME/dotfiles/tool/file"
    echo secret >"$HOME/dotfiles/other"
    ln -s ../dotfiles/tool "$HOME/.config/tool"
    works bulle tool --private --ro "$HOME/.config/tool" -- sh -c 'cat ~/.config/tool/file; ls ~/dotfiles'
    prints_exactly $'setting\ntool'
}

@test "a home that is reached through a link is there under both names" {
    needs_namespaces
    ln -s home "$TOP/linked"
    echo text >"$HOME/notes"
    HOME=$TOP/linked works bulle tool --private --ro "$TOP/linked/notes" -- \
        sh -c 'touch ~/made && cat ~/notes "$0/notes" && ls "$0"' "$TOP/home"
    prints_exactly $'text\ntext\nmade\nnotes'
}

@test "a program is found through a PATH entry with '..', as uv's installer writes it" {
    needs_namespaces
    mkdir -p "$HOME"/.local/{bin,share} "$HOME/elsewhere"
    touch "$HOME/.local/share/secret"
    script "$HOME/.local/bin/mine" '#!/bin/sh' 'echo ran'
    ln -s "$HOME/elsewhere" planted
    ln -s home "$TOP/linked"
    local home
    for home in "$HOME" "$TOP/linked"; do
        HOME=$home PATH=$home/.local/share/../bin:$PWD/planted/../bin:$PATH works bulle claude -- \
            sh -c 'mine && [ ! -e ~/.local/share/secret ] && [ ! -e ~/elsewhere ]'
        prints_exactly ran
    done
}

@test "a workspace inside home is written through, and the rest of home is not" {
    needs_namespaces
    mkdir -p "$HOME/code/project" && cd "$HOME/code/project"
    works bulle claude -- touch here ../beside
    [[ -f here && ! -e ../beside ]]
}

@test "a grant of a fresh directory shows the host's" {
    needs_namespaces
    export XDG_RUNTIME_DIR=$TOP/run
    mkdir "$XDG_RUNTIME_DIR" && touch "$XDG_RUNTIME_DIR/hosts"
    works bulle tool --private -- sh -c 'touch "$0/own"; stat -c %a "$0"; ls "$0"' "$XDG_RUNTIME_DIR"
    prints_exactly $'700\nown'
    works bulle tool --private --ro "$XDG_RUNTIME_DIR" -- ls "$XDG_RUNTIME_DIR"
    prints_exactly hosts
}

@test "it has terminals of its own, and the caller's has a name" {
    needs_namespaces
    needs python3 script
    works bulle claude -- python3 -c 'import os; print(os.ttyname(os.openpty()[1]))'
    prints_exactly /dev/pts/0
    works bulle claude -- script -qec 'test -t 0 && echo terminal' /dev/null
    prints terminal
    works on_terminal -- bulle claude -- sh -c 'tty && stty size </dev/tty && echo "[$(ls /dev/pts)]"'
    prints /dev/console
    prints "[ptmx]"
}

@test "System V IPC is its own" {
    needs_namespaces
    needs ipcmk unshare
    # The outer namespace keeps the queue off the machine.
    works unshare -Uci sh -c 'ipcmk -Q >/dev/null; bulle claude -- ipcrm -q 0; ipcs -q | grep -c ^0x
        bulle claude --private=false -- ipcrm -q 0; ipcs -q | grep -c ^0x; true'
    prints_exactly $'1\n0'
}

@test "an agent can name its threads" {
    needs_namespaces
    works bulle claude -- sh -c 'printf worker >/proc/$$/task/$$/comm && cat /proc/$$/comm'
    prints_exactly worker
    denied bulle tool --private -- sh -c 'printf worker >/proc/$$/task/$$/comm'
}

@test "it goes with guard" {
    needs_namespaces
    needs git
    repository
    echo KEY=1 >.env
    works bulle claude,guard -- sh -c "$OWN_TMP && git commit -q --allow-empty -m second"
    denied bulle claude,guard -- cat .env
    denied bulle claude,guard -- touch .git/config
}

@test "it goes with a list of hosts" {
    needs_namespaces
    needs python3 curl
    serve "$OUTSIDE"
    works bulle claude --allow-host "127.0.0.1:$PORT" -- sh -c "$OWN_TMP && curl -sf --noproxy '' 127.0.0.1:$PORT/file"
    prints_exactly secret
    exits 22 bulle claude --allow-host 127.0.0.1:1 -- curl -sf --noproxy '' "127.0.0.1:$PORT/file"
}

@test "it goes with a timeout" {
    needs_namespaces
    exits 124 bulle claude --timeout 1s -- sh -c "$OWN_TMP && echo started && sleep 60"
    prints_exactly started
}

@test "it goes with a scratch" {
    needs_namespaces
    needs git
    repository
    works bulle scratch claude --scratch-keep -- sh -c "$OWN_TMP && test ! -e '$WORK' && echo second >tracked"
    [[ $(<tracked) == first ]]
    works bulle scratch pull
    [[ $(<tracked) == second ]]
}

@test "trace names a real file that it leaves out, and the flag that it names works" {
    needs_namespaces
    exits 1 bulle trace claude -- cat "$OUTSIDE/file" "$OUTSIDE/never"
    says "add --ro $OUTSIDE/file"
    [[ $stderr != *"--ro $OUTSIDE/never"* ]]
    works bulle claude --ro "$OUTSIDE/file" -- cat "$OUTSIDE/file"
}

@test "a portable blob brings it to another home" {
    needs_namespaces
    works bullec claude --portable -o "$TOP/portable.blob"
    export HOME=$TOP/second
    mkdir "$HOME" && echo secret >"$HOME/key"
    works bullec link "$TOP/portable.blob" -o "$BLOB"
    works bulle-exec "$BLOB" -- sh -c "$OWN_TMP && touch ~/made"
    missing bulle-exec "$BLOB" -- cat "$HOME/key"
    [[ -n $(find "$HOME/.local/state/bulle/homes" -name made) ]]
}

@test "inside another sandbox an agent runs without it, says so, and has a cache" {
    works bulle claude --rox "$BUILD" -- bulle claude -- \
        sh -c 'mkdir -p "$XDG_CACHE_HOME/tool" && echo "${XDG_CACHE_HOME#"$TMP"}"'
    prints_exactly /cache
    says "no private view"
    exits 3 bulle claude --rox "$BUILD" -- bulle claude --private -- touch ran
    says "needs user namespaces"
    [[ ! -e ran ]]
}

@test "a grant that cannot be mounted is refused by name" {
    needs_namespaces
    needs strace
    exits 5 strace -fo /dev/null -P "$OUTSIDE" -e inject=open_tree:error=ENOSPC \
        bulle claude --ro "$OUTSIDE" -- touch ran
    says "$OUTSIDE"
    says "No space left"
    [[ ! -e ran ]]
}

@test "workspace-write has semaphores, here-documents and a cache, and still reads anywhere" {
    needs_namespaces
    needs python3 zsh
    works bulle -s workspace-write -- python3 -c 'import multiprocessing; print(multiprocessing.Pool(2).map(abs, [-1]))'
    prints_exactly '[1]'
    works bulle -s workspace-write -- zsh -c $'cat <<END\ntext\nEND\nmkdir -p $XDG_CACHE_HOME/tool && cat $0' "$OUTSIDE/file"
    prints_exactly $'text\nsecret'
}

@test "workspace-write reads the host's shared memory, and cannot change it" {
    needs_namespaces
    needs unshare
    works unshare -Ucm --keep-caps sh -c 'mount -t tmpfs none /dev/shm && echo hosts >/dev/shm/file &&
        bulle -s workspace-write -- sh -c "cat /dev/shm/file; echo own >/dev/shm/file" && cat /dev/shm/*'
    prints_exactly $'hosts\nhosts'
}
