#!/usr/bin/env bats
# Files that stay visible inside a hidden directory.
# shellcheck disable=SC2016 # the scripts are for the sandbox's shell

load ../helpers

# vault ENTRY...: the profile "vault" hides a directory of the workspace, and reveals these.
vault() {
    needs_namespaces
    mkdir -p vault/inner
    echo shown | tee vault/a.txt vault/inner/b.txt >/dev/null
    echo secret | tee vault/key vault/inner/key >/dev/null
    profile vault 'inherits = "tool"' 'hide = ["vault"]' "reveal = [$(printf '"%s",' "$@")]"
}

# reads yes|no PATH OPTION...: the kernel and "bullec why" both give this answer.
reads() {
    local expected=0
    [[ $1 == yes ]] || expected=1
    works bullec "${@:3}" -o "$BLOB"
    exits "$expected" bullec why "$BLOB" read "$2"
    exits "$expected" bulle-exec "$BLOB" -- cat "$2"
    [[ $1 == yes ]] || says "cat: "
}

@test "a revealed file can be read and not written, and the rest stays hidden" {
    vault vault/a.txt 'vault/*/*.txt' vault/missing
    reads yes vault/key tool
    reads yes vault/a.txt vault
    reads yes vault/inner/b.txt vault
    reads no vault/key vault
    reads no vault/inner/key vault
    works bulle vault -- find vault -type f
    ((${#lines[@]} == 2))
    exits 1 bullec why "$BLOB" write vault/a.txt
    denied bulle vault -- tee vault/a.txt
    denied bulle vault -- touch vault/new
    denied bulle vault -- chmod 600 vault/a.txt
    denied bulle vault -- rm vault/a.txt
}

@test "it grants nothing by itself, and a grant on the hidden directory counts" {
    vault "$OUTSIDE/file"
    reads no "$OUTSIDE/file" vault --hide "$OUTSIDE"
    reads yes "$OUTSIDE/file" vault --hide "$OUTSIDE" --ro "$OUTSIDE"
    reads yes "$OUTSIDE/file" vault --hide "$OUTSIDE" --ro "$OUTSIDE/file"
}

@test "a hole on the very file wins, and one on a directory between does not" {
    vault vault/a.txt vault/inner/b.txt
    reads no vault/a.txt vault --hide vault/a.txt
    reads yes vault/inner/b.txt vault --hide vault/a.txt --hide vault/inner --hide "$WORK/vault"
    reads no vault/inner/key vault --hide vault/inner
}

@test "a link is revealed itself, and leads to nothing that is hidden" {
    vault 'vault/*.txt' door/key
    ln -s key vault/key.txt
    ln -s a.txt vault/alias.txt
    ln -s vault door
    reads yes vault/alias.txt vault
    reads no vault/key.txt vault
    reads no door/key vault
    works bulle vault -- readlink vault/key.txt
    prints_exactly key
}

@test "a link that the policy cannot write is followed to the directory" {
    vault '$HOME/linked/file'
    ln -s "$OUTSIDE" "$HOME/linked"
    reads yes "$HOME/linked/file" vault --ro "$OUTSIDE" --hide "$HOME/linked"
    reads no "$HOME/linked/file" tool --ro "$OUTSIDE" --hide "$HOME/linked"
}

@test "a glob is looked up at launch, and names no directory" {
    vault 'vault/*.txt' vault/inner
    works bullec vault -o "$BLOB"
    echo later >vault/later.txt
    works bulle-exec "$BLOB" -- cat vault/later.txt
    reads no vault/inner/b.txt vault
}

@test "nothing is stored unless something is hidden" {
    profile only 'inherits = "tool"' 'reveal = ["vault/a.txt"]'
    works bullec only --protect '?kept' -o "$BLOB"
    works bullec dump --json "$BLOB"
    json '.reveals == []'
    works bullec only --hide '?vault' -o "$BLOB"
    works bullec dump --json "$BLOB"
    json '[.reveals[].path] == ["$WORKSPACE/vault/a.txt"]'
}

@test "to diff a new one is wider, unless nothing was hidden before" {
    vault vault/a.txt
    works bullec tool -o "$TOP/open.blob"
    works bullec tool --hide vault -o "$TOP/hidden.blob"
    works bullec vault -o "$BLOB"
    exits 1 bullec diff "$TOP/hidden.blob" "$BLOB"
    prints 'reveal $WORKSPACE/vault/a.txt'
    works bullec diff "$BLOB" "$TOP/hidden.blob"
    works bullec diff "$TOP/open.blob" "$BLOB"
}

@test "an assertion is violated by what could be revealed" {
    local case
    vault 'vault/*.txt'
    works bullec vault -o "$BLOB"
    for case in never_read:vault/key=0 never_read:vault/inner=0 never_write:vault=0 \
        never_read:vault=1 never_read:vault/a.txt=1 never_read:vault/absent.txt=1; do
        sed -E 's/(.*):(.*)=./\1 = ["\2"]/' <<<"$case" >"$TOP/assertions.toml"
        exits "${case#*=}" bullec check --assert "$TOP/assertions.toml" "$BLOB"
    done
}

@test "it survives linking, a private view and a bubble" {
    vault vault/a.txt
    works bullec vault --portable -o "$TOP/portable.blob"
    works bullec link "$TOP/portable.blob" -o "$BLOB"
    works bulle-exec "$BLOB" -- sh -c 'cat vault/*'
    prints_exactly shown
    works bulle vault,private -- sh -c 'cat vault/*'
    prints_exactly shown
    config 'hide = ["vault"]' 'reveal = ["vault/a.txt"]'
    works bulle bubble -b sh -- -c 'cat vault/*'
    prints_exactly shown
}

@test "in a scratch it names the clone's file" {
    needs git
    vault "$WORK/vault/a.txt"
    repository
    git add vault
    git commit -qm vault
    works bulle scratch vault -- sh -c 'cat vault/*'
    prints shown
    never_mentions secret
}

@test "a resolver that names no files, and macOS, are refused" {
    vault npm:cache
    exits 2 bulle vault -- true
    says "only the ssh resolvers"
    vault vault/a.txt
    exits 2 bullec vault --target macos -o "$BLOB"
    says "put it under [linux]"
}
