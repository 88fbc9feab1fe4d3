#!/usr/bin/env bats
# Runs the examples of the manual as they are printed. guide.bats has those of bulle-ci(7).

load ../helpers

page() {
    sed 's/\\-/-/g; s/\\&//g' "$SOURCE/man/$1"
}

# section PAGE: the text that opens its description, and its EXAMPLES.
section() {
    page "$1" | sed -n '/^\.Sh DESCRIPTION/,/^\.S[sh]/p; /^\.Sh EXAMPLES/,/^\.Sh/p'
}

# The commands on standard input, less their prompts.
prompted() {
    sed -n 's/^\(\.Dl \)\?\$ //p' | grep ''
}

commands() {
    section "$1" | prompted
}

# listing PAGE N: its Nth literal block.
listing() {
    page "$1" | awk -v wanted="$2" '/^\.Ed/ { on = 0 } on; /^\.Bd/ { on = ++seen == wanted }' | grep ''
}

prepare() {
    needs git make
    mkdir -p "$HOME"/{notes,site,tools} "$CONFIG/profiles"
    echo one two >"$HOME/notes/todo"
    echo 'echo published' >"$HOME/site/publish.sh"
    echo line >README.md
    printf '%s\n' 'all site: ; @echo made' 'format: ; echo formatted >tracked' >Makefile
    repository .
    repository "$HOME/project"
    script "$TOP/bin/claude" '#!/bin/sh'
    script "$TOP/bin/less" '#!/bin/sh' 'cat "$@"'
    PATH=$TOP/bin:$PATH
}

follow() {
    local text
    text=$(commands "$1")
    API_TOKEN=token works bash -eo pipefail -c "$text" </dev/null
}

@test "bulle(1)" {
    prepare
    follow bulle.1
    prints "On branch main"
    prints published
}

@test "bullec(1) and bulle-exec(1)" {
    prepare
    follow bullec.1
    prints "2 $HOME/notes/todo"
    follow bulle-exec.1
    prints tracked
    [[ -s $HOME/log ]]
}

@test "the transcripts of bulle-audit(7), where ... stands for more" {
    local line
    run bash -c "$(page bulle-audit.7 | prompted)"
    output=$(tr -s ' ' <<<"$output")
    page bulle-audit.7 | sed -n '/^\$ /,/^\.Ed/p' | grep -v '^[$.]' | sed 's/ \.\.\.$//' | tr -s ' ' >"$TOP/lines"
    [[ -s $TOP/lines ]]
    while IFS= read -r line; do
        prints "$line"
    done <"$TOP/lines"
}

@test "bulle-macos(7)" {
    follow bulle-macos.7
    prints "(deny default"
}

@test "bulle-gate(1)" {
    needs_namespaces
    prepare
    follow bulle-gate.1
    prints made
    [[ -s $HOME/gate.log ]]
}

@test "bulle-trace(1)" {
    prepare
    printf 'all: ; -@cat ~/notes/todo\n' >Makefile
    exits 1 bash -c "$(commands bulle-trace.1 | head -n 1)"
    says "$(listing bulle-trace.1 1 | tail -n 1)"
    works bash -ec "$(commands bulle-trace.1 | tail -n +2)" </dev/null
    says "denied: read ~/notes/todo"
    prints "one two"
}

@test "bulle-private(7) and bulle-security(7)" {
    needs_namespaces
    prepare
    mkdir "$HOME/.ssh"
    run bash -c "$(commands bulle-private.7)"
    [[ ${output//$HOME//home/you} == "$(listing bulle-private.7 1 | grep -v '^\$')" ]]
    follow bulle-security.7
    prints "open on every kernel"
}

@test "bulle-scratch(1)" {
    prepare
    follow bulle-scratch.1
    prints +formatted
    [[ $(<tracked) == formatted ]]
}

@test "bulle-bubble(1)" {
    needs_namespaces
    prepare
    listing bulle-bubble.1 1 >"$TOP/conf"
    # shellcheck disable=SC2016 # the sandboxed shell expands it
    works bash -c "$(commands bulle-bubble.1 | sed "s|bulle bubble|& -c $TOP/conf|")" <<<'echo $EDITOR; ls -d /opt/tools'
    prints $'vi\n/opt/tools'
}

@test "bulle-profile(5)" {
    prepare
    listing bulle-profile.5 1 >"$CONFIG/profiles/site.toml"
    listing bulle-profile.5 "$(page bulle-profile.5 | grep -c '^\.Bd')" >"$CONFIG/config.toml"
    mkdir -p "$HOME/Documents/notes"
    mv Makefile "$HOME/site"
    cd "$HOME/site"
    works bulle
    prints_exactly made
}

@test "bulle-network(7), compiled only, since they name other machines" {
    needs curl ssh-add npm
    text=$(commands bulle-network.7 | sed 's/^bulle /bullec -o - /')
    python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("agent")'
    SSH_AUTH_SOCK=$WORK/agent bash -ec "$text" >"$TOP/blobs"
    (($(grep -aoc 'TRGT' "$TOP/blobs") == $(wc -l <<<"$text")))
}
