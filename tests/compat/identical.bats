#!/usr/bin/env bats
# Today's compiler gives a release's very bytes, and the audit its very words. Users are promised
# neither: this shows that a change to the code alone has changed nothing else. When a profile or a
# message is changed on purpose, narrow this file or delete it. No other test depends on it.

load ../e2e/helpers
load upgrade

# transcript COMMAND...: all that it prints, and its status.
transcript() {
    echo "\$ $*"
    "$@" 2>&1 || echo "exit $?"
}

# The order of an object's keys means nothing.
sorted_json() {
    "$@" | jq -S .
}

# compiled NAME ARGUMENT...: a refusal is compared too.
compiled() {
    rm -f "$TOP/blobs/$1"
    transcript compile_policy "$@"
    [[ ! -e $TOP/blobs/$1 ]] || sha256sum "$TOP/blobs/$1"
}

audited() {
    local blob=$TOP/blobs/$1
    [[ -e $blob ]] || return 0
    transcript bullec dump "$blob"
    # bulle-proxy is one more program that a grant of / can rewrite.
    transcript bullec check "$blob" | sed -E '/bulle-proxy/d; s/^[0-9]+ errors?, //'
    transcript bullec diff "$TOP/blobs/empty" "$blob"
    transcript bullec diff "$blob" "$TOP/blobs/empty"
    transcript bullec why "$blob" read "$HOME/.ssh/id_ed25519"
    transcript bullec why "$blob" write "$WORK/kept"
    transcript bullec why "$blob" connect a.one.test:443
}

built_ins() {
    local name
    compiled empty
    for name in $("$RELEASED/bulle" completion --complete -- bulle --profile ''); do
        compiled "$name" "$name"
        compiled "$name.true" "$name" -- true
        compiled "$name.portable" "$name" --portable
        compiled "$name.macos" "$name" --target macos
        for kind in true portable macos; do audited "$name.$kind"; done
        transcript bulle show "$name" -- true
        transcript bulle show --all "$name" -- true
        transcript bulle show --target macos "$name"
    done
}

@test "every built-in profile: native, portable and for macOS" {
    mkdir -p "$HOME"/{.ssh,.cargo/bin,.claude,.local/bin} .git/hooks kept
    touch "$HOME"/{.gitconfig,.ssh/id_ed25519} .env
    same_in_both built_ins
    for name in tool tool.portable tool.macos claude.true; do
        grep -qE "^[0-9a-f]{64}  $TOP/blobs/$name\$" "$TOP/today"
    done
}

described() {
    local blob=$TOP/blobs/$1
    compiled "$@"
    [[ -e $blob ]]
    audited "$1"
    for option in '' --all; do transcript show_policy "$option" "$@"; done
    transcript sorted_json show_policy --json "$@"
    transcript sorted_json bullec dump --json "$blob"
    for option in --bpf --sbpl; do transcript bullec dump $option "$blob"; done
    transcript bullec diff --json "$TOP/blobs/empty" "$blob"
    transcript bullec why "$blob" exec "$HOME/tools/hello"
    transcript bullec why "$blob" connect "$OUTSIDE/socket"
    transcript bullec why "$blob" env GH_TOKEN
    transcript bullec why "$blob" syscall mount
}

policies() {
    each_policy described
    transcript bullec link "$TOP/blobs/portable" -o "$TOP/blobs/linked"
    sha256sum "$TOP/blobs/linked"
}

@test "policies with every section and every mode" {
    make_policy_files
    same_in_both policies
    for blob in "$TOP"/blobs/*; do edit_blob "$blob" 'print(*sections, sep="\n")'; done | sort -u >"$TOP/tags"
    output=$(xargs <"$TOP/tags")
    prints_exactly "CMND ENVR FROM HOLE HOST LIMT LINK NETW OUTR PATH PORT SBPL SCMP SOCK TRGT VIEW WORK"
}
