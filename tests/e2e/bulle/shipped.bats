#!/usr/bin/env bats
# bulle --blob on a machine that differs from the compiler's, and what check says of a linked blob.
# shellcheck disable=SC2016,SC2088 # the entries are bulle's to expand

load ../helpers

# both POLICY...: $BLOB is portable, and $LINKED is not.
both() {
    LINKED=$TOP/linked.blob
    bullec --portable -o "$BLOB" "$@"
    bullec -o "$LINKED" "$@"
}

@test "a blob of either kind runs its own command or another, in the workspace that it is given" {
    both tool -- pwd
    mkdir "$TOP/other"
    for file in "$BLOB" "$LINKED"; do
        works bulle --blob "$file"
        prints_exactly "$WORK"
        says_nothing
        works bulle --blob "$file" -C "$TOP/other" -- touch made
        rm "$TOP/other/made"
        denied bulle --blob "$file" -C "$TOP/other" -- touch "$WORK/made"
        exits 7 bulle --blob "$file" -- sh -c 'exit 7'
    done
}

@test "no profile, option, configuration or command adds to a blob" {
    both tool
    for words in tool "--ro $OUTSIDE" '--env A' '--timeout 1s' --scratch '-c private=false' --private=false; do
        # shellcheck disable=SC2086 # several words
        exits 2 bulle --blob "$BLOB" $words -- true
    done
    config '[defaults]' "ro = [\"$OUTSIDE\"]"
    profile tool "ro = [\"$OUTSIDE\"]"
    works bulle tool -- cat "$OUTSIDE/file"
    denied bulle --blob "$BLOB" -- cat "$OUTSIDE/file"
    script "$OUTSIDE/program" '#!/bin/sh'
    exits 126 bulle --blob "$BLOB" -- "$OUTSIDE/program"
    exits 2 bulle --blob "$BLOB"
    says "no command"
    exits 4 bulle --blob "$OUTSIDE/file" -- true
    bullec tool --target macos -o "$BLOB"
    run ! bulle --blob "$BLOB" -- touch ran
    prints macos
    [[ ! -e ran ]]
}

@test "a link that one run plants gives the next nothing" {
    profile mine 'inherits = "tool"' 'ro = ["?$WORKSPACE/notes"]'
    both mine
    works bulle --blob "$BLOB" -- ln -s "$OUTSIDE" notes
    denied bulle --blob "$BLOB" -- cat "$OUTSIDE/file"
    cd "$OUTSIDE"
    denied bulle --blob "$BLOB" -C "$WORK" -- cat "$OUTSIDE/file"
}

@test "a blob that its command could rewrite draws a warning, which --strict makes a refusal" {
    both tool
    for file in "$BLOB" "$LINKED"; do
        cp "$file" here.blob
        works bulle --blob here.blob -- true
        says "rewrite this blob"
        exits 4 bulle --blob here.blob --strict -- true
    done
}

@test "where ~/.gitconfig is a link, the portable blob works and check reports the linked one" {
    needs git
    touch "$HOME/.gitconfig"
    both tool,git
    works bullec check --deny skipped-grant "$LINKED"
    printf '[user]\nname = Linked\n' >"$OUTSIDE/gitconfig"
    ln -sf "$OUTSIDE/gitconfig" "$HOME/.gitconfig"
    works bulle --blob "$BLOB" -- git config user.name
    prints_exactly Linked
    works bullec check "$LINKED"
    prints 'warning[skipped-grant]: a launch here would skip "ro $HOME/.gitconfig"'
    works bullec check --deny skipped-grant "$BLOB"
}

@test "when node moves to a new version, the portable blob runs it and check reports the linked one" {
    local usual=$PATH version
    for version in 20 22; do
        script "$HOME/.nvm/v$version/bin/node" '#!/bin/sh' "echo v$version"
    done
    PATH=$HOME/.nvm/v20/bin:$usual
    both node
    works bulle --blob "$BLOB" -- node --version
    prints_exactly v20
    works bullec check --deny moved-program "$LINKED"
    PATH=$HOME/.nvm/v22/bin:$usual
    works bulle --blob "$BLOB" -- node --version
    prints_exactly v22
    run bullec check "$LINKED"
    prints '[moved-program]: '
    prints "$HOME/.nvm/v22/bin"
    rm -r "$HOME/.nvm/v20"
    exits 1 bullec check "$LINKED"
    prints 'error[moved-program]: the blob is stale'
    run bulle --blob "$LINKED" -- node --version
    prints "is stale"
    works bullec check --deny moved-program "$BLOB"
}

@test "when a library gets a new name, the portable blob works and check reports the linked one" {
    needs cc
    mkdir "$HOME/app"
    echo 'int answer(void) { return 0; }' | cc -shared -fPIC -xc - -Wl,-soname,liba.so.1 -o "$HOME/app/liba.so.1.0"
    ln -s liba.so.1.0 "$HOME/app/liba.so.1"
    echo 'int answer(void); int main(void) { return answer(); }' |
        cc -xc - -xnone "$HOME/app/liba.so.1" -Wl,-rpath,"$HOME/app" -o "$HOME/app/main"
    both offline -- "$HOME/app/main"
    works bulle --blob "$LINKED"
    works bullec check --deny skipped-grant "$LINKED"
    mv "$HOME"/app/liba.so.1.{0,1}
    ln -sf liba.so.1.1 "$HOME/app/liba.so.1"
    works bulle --blob "$BLOB"
    run bullec check "$LINKED"
    prints "liba.so.1.0"
    exits 1 bullec check --deny skipped-grant "$LINKED"
}

@test "compiling says which entries of a profile it left out" {
    profile mine "ro = [\"$TOP/absent\", \"$OUTSIDE\"]" 'rox = ["?which:no-such-program"]'
    works bullec mine -o "$BLOB"
    says "profiles/mine.toml:1: ro \"$TOP/absent\" is left out of the blob"
    says 'profiles/mine.toml:2: rox "?which:no-such-program" is left out'
    never_mentions "$OUTSIDE"
    works bullec mine --portable -o "$BLOB"
    says_nothing
}

@test "a team's profile that is named like a built-in one says that it merges, and with what" {
    script policy/profiles/reviewer.toml 'env = ["CI"]'
    works bullec --config policy reviewer -o "$BLOB"
    says 'policy/profiles/reviewer.toml merges with the built-in profile "reviewer" (For reading'
    echo 'inherits = "reviewer"' >>policy/profiles/reviewer.toml
    works bullec --config policy reviewer -o "$BLOB"
    never_mentions merges
}

@test "labels are stored, kept by linking, and decide nothing" {
    bullec tool -o "$TOP/plain.blob"
    both tool --label commit=old --label $'note=a=b\e[0m' --label commit=abc --label empty=
    bullec link "$BLOB" -o - | cmp - "$LINKED"
    works bullec dump --json "$LINKED"
    json '.labels == {commit: "abc", empty: "", note: "a=b\u001b[0m"}'
    works bullec dump "$LINKED"
    prints commit=abc
    never_mentions $'\e'
    works bullec diff "$TOP/plain.blob" "$LINKED"
    prints same
    works bulle-exec "$LINKED" -- env
    never_mentions commit
    exits 2 bullec --label commit -o "$BLOB"
    exits 2 bullec --label =abc -o "$BLOB"
}
