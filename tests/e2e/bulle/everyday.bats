#!/usr/bin/env bats
# Small things that programs do all day, each of which must go as it does with no sandbox.
# shellcheck disable=SC2016,SC2154 # the sandboxed shell expands these; bats sets stderr

load ../helpers
load ../../toolchains/projects

@test "node starts under the default profile" {
    needs node
    same_as_outside -- node -p '6 * 7'
    prints_exactly 42
}

@test "tool: /dev/tty can be opened" {
    works on_terminal resize:31x97 'send:\n' -- sh -c 'read -r _; exec bulle tool -- stty -F /dev/tty size'
    prints "31 97"
    exits 1 on_terminal -- bulle -- stty -F /dev/tty size
    prints "Permission denied"
}

@test "tool: zsh has a place for its here-documents" {
    needs zsh
    same_as_outside tool -- zsh -fc $'cat <<END\ntext\nEND'
    prints_exactly text
    exits 1 bulle tool --env TMPPREFIX="$OUTSIDE/zsh" -- zsh -fc $'cat <<END\ntext\nEND'
    says "here document"
}

@test "node lists the network's interfaces offline" {
    needs node
    same_as_outside node,offline -- node -p 'Object.keys(os.networkInterfaces()).join()'
    prints lo
}

@test "node lists the network's interfaces under port rules" {
    needs node
    (($("$PROBE" abi) >= 4)) || skip "needs Landlock ABI 4"
    same_as_outside node --bind-port 8080 -- node -p 'Object.keys(os.networkInterfaces()).join()'
    prints lo
}
