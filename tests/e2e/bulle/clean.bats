#!/usr/bin/env bats
# shellcheck disable=SC2016 # the sandboxed shell expands these

load ../helpers

names() {
    bulle clean --json | jq -r '[.entries[].name | sub("-[0-9a-f]+$"; "")] | join(" ")'
}

@test "it lists kept homes and temporary directories, and removes nothing unasked" {
    needs_namespaces
    works bulle clean
    says "there is no kept home"
    works bulle claude -- sh -c 'head -c 2M /dev/urandom >~/large'
    works bulle clean
    [[ ${lines[0]} == claude-*" 2.0 MiB  $WORK" && ${lines[1]} == tmp-*"$WORK" ]]
    works bulle clean --json
    json --arg work "$WORK" '[.entries[] | [.kind, .workspace, .in_use]] ==
        [["home", $work, false], ["temporary", $work, false]]'
    cd / && rmdir "$WORK"
    works bulle clean
    prints "$WORK (gone)"
}

@test "it removes what is named, and nothing if a name is unknown" {
    needs_namespaces
    works bulle claude -- true
    works bulle codex -- true
    local name
    name=$(bulle clean --json | jq -r '.entries[0].name')
    exits 2 bulle clean "$name" ../scratch
    says 'nothing is kept as "../scratch"'
    [[ $(names) == "claude codex tmp" ]]
    works bulle clean "$name"
    [[ $(names) == "codex tmp" ]]
}

@test "it removes closed directories, and follows no link" {
    needs_namespaces
    works bulle claude -- sh -c 'for top in ~ "$TMP"; do
        mkdir -p "$top/a/b" && ln -s "$0" "$top/link" && chmod 0 "$top/a/b" && chmod 500 "$top/a"; done' "$OUTSIDE"
    echo setting >"$HOME/.claude/settings.json"
    works bulle clean --all
    [[ -z $(names) && -f $OUTSIDE/file && -f $HOME/.claude/settings.json ]]
}

@test "what a run is using stays, even after the run's first process has gone" {
    needs_namespaces
    mkfifo go
    works bulle claude -- sh -c 'env -i sh -c "read -r _ <go" >/dev/null 2>&1 3>&- & echo $!'
    echo "$output" >>"$TOP/started"
    works bulle clean --all
    says "is in use, and is kept"
    [[ $(names) == "claude tmp" ]]
    exits 1 bulle clean "$(bulle clean --json | jq -r '.entries[0].name')"
    echo >go
    tail --pid "$(<"$TOP/started")" -s 0.05 -f /dev/null
    works bulle clean --all
    [[ -z $(names) ]]
}

@test "the temporary directory of a run with no view stays while it runs" {
    in_background bulle tool -- sh -c 'echo ready; exec sleep 60'
    cd /
    works bulle clean --all
    says "is in use, and is kept"
    [[ $(names) == tmp ]]
}

@test "a profile of your own that is named clean still runs" {
    profile clean 'inherits = "tool"'
    works bulle clean -- echo ran
    prints_exactly ran
}
