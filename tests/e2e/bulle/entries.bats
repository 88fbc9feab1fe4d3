#!/usr/bin/env bats
# Path entries: markers, variables, globs and resolvers.
# shellcheck disable=SC2016,SC2088 # the entries are bulle's to expand
# shellcheck disable=SC2030,SC2031 # each test means to have its own PATH

load ../helpers

@test "a missing read path is skipped, a missing write path is an error, and ? allows it" {
    profile reads 'ro = ["~/gone"]' 'rox = ["/gone"]'
    works bulle reads -- true
    says_nothing
    profile writes 'rw = ["~/gone"]'
    exits 4 bulle writes -- touch started
    says "writes.toml:1:7"
    [ ! -e started ]
    profile maybe 'rw = ["?~/gone"]'
    works bulle maybe -- true
    [ ! -e "$HOME/gone" ]
}

@test "a mistyped flag draws a warning" {
    works bulle --ro /typo -- true
    says "warning: --ro /typo"
    works bulle --ro '?/typo' -- true
    says_nothing
}

@test "+ creates a private file or directory at launch" {
    profile makes 'rw = ["+~/a/b/file", "?+$CACHE/tool/"]'
    works bullec makes -o "$BLOB"  -- sh -c 'echo x >"$0/a/b/file" && echo y >"$0/.cache/tool/y"' "$HOME"
    [ ! -e "$HOME/a" ]
    works bulle-exec "$BLOB"
    [ "$(stat -c '%a %F' "$HOME/a/b/file")" = "600 regular file" ]
    [ "$(stat -c '%a %F' "$HOME/.cache/tool")" = "700 directory" ]
    denied bulle makes -- touch "$HOME/a/b/sibling"
}

@test "variables, fallbacks and nested fallbacks" {
    mkdir -p "$HOME/.cargo" "$TOP/cargo" "$TOP/xdg/tool"
    touch "$HOME/.cargo/f" "$TOP/cargo/f" "$TOP/xdg/tool/f"
    profile vars 'ro = ["${NOBODY:-${CARGO_HOME:-~/.cargo}}", "$XDG_DATA_HOME/tool"]'
    works bulle vars -- cat "$HOME/.cargo/f"
    denied bulle vars -- cat "$TOP/cargo/f"
    CARGO_HOME=$TOP/cargo works bulle vars -- cat "$TOP/cargo/f"
    CARGO_HOME=$TOP/cargo denied bulle vars -- cat "$HOME/.cargo/f"
    XDG_DATA_HOME=$TOP/xdg works bulle vars -- cat "$TOP/xdg/tool/f"
}

@test "a variable from the environment that is relative, /, home or above is ignored" {
    touch "$HOME/private"
    ln -s home "$TOP/alias"
    profile vars 'ro = ["$CARGO_HOME", "$CACHE"]'
    for value in ../home / "$HOME" "$HOME/" "$TOP" "$HOME/x/.."; do
        CARGO_HOME=$value XDG_CACHE_HOME=$value denied bulle vars -- cat "$HOME/private"
    done
    CARGO_HOME=$TOP/alias denied bulle vars -- cat "$HOME/private"
}

@test "an optional entry whose variable is unset is skipped" {
    profile run 'rw = ["?$XDG_RUNTIME_DIR/x", "?$GOBIN"]'
    works bulle run -- true
    says_nothing
    mkdir -p "$TOP/run/x"
    XDG_RUNTIME_DIR=$TOP/run works bulle run -- touch "$TOP/run/x/f"
    profile needs 'rw = ["$GOBIN"]'
    exits 4 bulle needs -- true
    says '$GOBIN is not set'
}

@test "[vars] defines a variable and --var overrides it" {
    mkdir "$HOME/notes"
    touch "$HOME/notes/f"
    config '[vars]' 'NOTES = "~/notes"'
    profile notes 'ro = ["$NOTES"]'
    works bulle notes -- cat "$HOME/notes/f"
    works bulle notes --var "NOTES=$OUTSIDE" -- cat "$OUTSIDE/file"
    denied bulle notes --var "NOTES=$OUTSIDE" -- cat "$HOME/notes/f"
}

@test "a user's variable may not be relative, too wide or a fixed one" {
    for definition in A=relative A=/ "A=$HOME" "A=$TOP" 'A=~/' "HOME=$OUTSIDE" 1A=/x A; do
        exits 2 bulle --var "$definition" -- true
    done
}

@test "a variable's value is never globbed or expanded again" {
    mkdir "$TOP/s*" "$TOP/sibling" "$TOP/"'$HOME'
    touch "$TOP/s*/f" "$TOP/sibling/f" "$TOP/"'$HOME/f'
    profile v 'ro = ["$V"]'
    works bulle v --var "V=$TOP/s*" -- cat "$TOP/s*/f"
    denied bulle v --var "V=$TOP/s*" -- cat "$TOP/sibling/f"
    works bulle v --var "V=$TOP/"'$HOME' -- cat "$TOP/"'$HOME/f'
}

@test "a glob matches within one segment" {
    mkdir -p "$OUTSIDE"/{v1,v2,other}/bin "$OUTSIDE/v1/deep/bin"
    touch "$OUTSIDE"/{v1,v2,other,v1/deep}/bin/f
    profile globs "ro = [\"$OUTSIDE/v*/bin\"]"
    works bulle globs -- cat "$OUTSIDE"/{v1,v2}/bin/f
    denied bulle globs -- cat "$OUTSIDE/other/bin/f"
    denied bulle globs -- cat "$OUTSIDE/v1/deep/bin/f"
    exits 2 bulle --ro "$OUTSIDE/**/bin" -- true
    says '"**" is not supported'
}

@test "a glob match in a writable place adds nothing" {
    ln -s "$OUTSIDE" planted
    profile globs 'ro = ["*"]'
    denied bulle globs -- cat "$OUTSIDE/file"
    says "is not granted"
    works bulle globs --no-workspace -- cat "$OUTSIDE/file"
}

@test "a flag is split at commas unless the whole names a path" {
    mkdir "$TOP/a" "$TOP/b" "$TOP/a,b" "$HOME/a" "$HOME/a,b"
    works bulle --ro "$TOP/a,$TOP/b" -- ls "$TOP/a" "$TOP/b"
    works bulle --ro "$TOP/a,b" -- ls "$TOP/a,b"
    denied bulle --ro "$TOP/a,b" -- ls "$TOP/a"
    denied bulle --ro "$TOP/a,b/missing" -- ls "$TOP/a"
    denied bulle --ro '~/a,b' -- ls "$HOME/a"
}

@test "which: grants a program and makes it findable by name" {
    script "$HOME/tools/greet" '#!/bin/sh' 'echo hello'
    script "$HOME/tools/other" '#!/bin/sh' 'echo other'
    profile greet 'rox = ["which:greet"]'
    PATH=$HOME/tools:$PATH works bulle greet -- sh -c greet
    prints_exactly hello
    PATH=$HOME/tools:$PATH denied bulle greet -- sh -c other
}

@test "pkg: adds the package, unless that is home or a system root" {
    script "$TOP/package/bin/greet" '#!/bin/sh'
    script "$HOME/bin/own" '#!/bin/sh'
    script "$HOME/.local/bin/local" '#!/bin/sh'
    mkdir "$TOP/links"
    ln -s "$TOP/package/bin/greet" "$TOP/links/greet"
    profile packages 'rox = ["pkg:greet", "pkg:own", "pkg:local", "pkg:true"]'
    export PATH=$TOP/links:$HOME/bin:$HOME/.local/bin:$PATH
    works bulle packages -- ls "$TOP/package"
    for place in "$HOME" "$HOME/.local" /usr/share; do
        denied bulle packages -- ls "$place"
    done
}

@test "which: and pkg: belong in the executable lists" {
    profile wrong 'ro = ["which:sh"]'
    exits 2 bulle wrong -- true
    says "belongs in rox or rwx"
}

@test "resolvers answer from defaults, files and variables, in rising order" {
    mkdir -p "$HOME/.npm" "$TOP/from-file" "$TOP/from-variable" "$HOME/go/pkg/mod" "$HOME/.cache/uv"
    profile caches 'rw = ["npm:cache", "go:modcache", "uv:cache"]'
    works bulle caches -- touch "$HOME"/{.npm,go/pkg/mod,.cache/uv}/f
    denied bulle caches -- touch "$HOME/go/f"
    printf '//registry.example/:_authToken=hush\ncache = "%s"\n' "$TOP/from-file" >"$HOME/.npmrc"
    works bulle caches -- touch "$TOP/from-file/f"
    npm_config_cache=$TOP/from-variable works bulle caches -- touch "$TOP/from-variable/f"
    npm_config_cache=$TOP/from-variable denied bulle caches -- touch "$TOP/from-file/g"
}

@test "a resolver's answer from a file that the policy can write adds nothing" {
    echo "cache=$OUTSIDE" >"$HOME/.npmrc"
    works bulle --rw npm:cache -- touch "$OUTSIDE/f"
    denied bulle --rw npm:cache --rw "$HOME/.npmrc" -- touch "$OUTSIDE/g"
}

@test "a tool that the user can write is never asked" {
    script "$HOME/bin/kpsewhich" '#!/bin/sh' "touch $TOP/asked" "echo $OUTSIDE"
    PATH=$HOME/bin:$PATH denied bulle --ro tex:dist -- cat "$OUTSIDE/file"
    says "you can write it"
    [ ! -e "$TOP/asked" ]
}

@test "an unknown variable or resolver names its line, and nothing runs" {
    profile variable '' 'ro = ["?$HOEM/x"]'
    exits 2 bulle variable -- touch started
    says 'variable.toml:2:7: error: unknown variable $HOEM'
    says 'did you mean "HOME"?'
    profile resolver 'ro = ["?npm:cahce"]'
    exits 2 bulle resolver -- touch started
    says 'resolver.toml:1:7: error: unknown resolver'
    says 'did you mean "npm:cache"?'
    [ ! -e started ]
}

@test "an optional hole with a shell's wildcard draws a warning, and a real name does not" {
    needs_namespaces
    echo text | tee key.pem 'a{b,c}' >'[id].env'
    local entry
    for entry in '**/*.{pem,key}' 'key.{pem,key}' '{.,b}/key.pem' '*.pe?' '*.[p]em'; do
        profile shell "hide = ['?$entry']"
        works bulle shell -- cat key.pem
        says "shell.toml:1:9: warning: hide ?$entry: "
        says '"*" is the only wildcard'
    done
    profile shell "hide = ['?key.{pem,key}']"
    works bullec shell --portable -o "$TOP/shell.blob"
    says '"*" is the only wildcard'
    profile plain "hide = ['?**/*.pem', '?a{b,c}', '?**/[id].env', '?[slug]/*.env']"
    works bulle plain -- true
    says_nothing
    mkdir "$TOP/copy{1,2}"
    works env -C "$TOP/copy{1,2}" bulle tool "$WORK" --hide '?*.pem' -- true
    says_nothing
    for entry in key.pem 'a{b,c}' '[id].env'; do
        denied bulle plain -- cat "$entry"
    done
}

@test "an option that grants what guard hides draws one warning, unless a file there is revealed" {
    mkdir "$HOME/.aws" "$HOME/.ssh"
    touch "$HOME/.ssh/key" "$HOME/.ssh/known_hosts"
    works bullec tool,guard --ro "$HOME/.aws" --rw "$HOME/.aws" -o "$BLOB"
    says "$HOME/.aws is out of reach, since it is hidden"
    # shellcheck disable=SC2154 # bats sets it
    [ "$(grep -c 'out of reach' <<<"$stderr")" = 1 ]
    works bullec tool,guard,ssh --ro "$HOME/.ssh/key" --ro "$HOME/.ssh/known_hosts" -o "$BLOB"
    says "$HOME/.ssh/key is out of reach, since $HOME/.ssh is hidden"
    never_mentions "known_hosts is out of reach"
}

@test "a path that leads back out of what cannot be entered is skipped, and spoils no other grant" {
    mkdir ~/data
    mkdir -m 0 ~/locked
    echo text >~/data/file
    ln -s missing/../data ~/link
    works bulle tool -- true
    local entry
    for entry in '~/missing/../data' "$HOME/missing/../data" '~/data/file/../../data' '~/data/file/.' \
        '~/locked/a/../../data' '~/link'; do
        denied bulle tool --ro "$entry" -- cat ~/data/file
        says "which cannot be entered; skipped"
        exits 4 bulle tool --rw "$entry" -- true
        works bullec tool --ro "?$entry" -o "$BLOB"
        denied bulle-exec "$BLOB" -- cat ~/data/file
        works bulle tool --ro "?$entry" --ro '~/data' -- cat ~/data/file
    done
    exits 2 bulle tool --param 'in=ro:~/link' -- true
    says "which cannot be entered"
}

@test "show names the directory that '..' leads to from a link's target" {
    mkdir -p ~/far/below ~/near
    ln -s ~/far/below ~/near/link
    works bulle show --json tool --ro '~/near/link/..'
    prints "\"$HOME/far\""
    never_mentions "\"$HOME/near\""
}
