#!/usr/bin/env bats
# bulle profiles install
# shellcheck disable=SC2016 # the entries are bulle's to expand

load ../helpers

installed() {
    [ "$(find "$CONFIG/profiles" -type f -printf '%f\n' 2>/dev/null | sort | xargs)" = "$*" ]
}

# A repository that git reaches as github.com/owner/repo.
publish() {
    mkdir -p "$TOP/hub/owner/repo"/{profiles,custom}
    echo 'env = ["A=1"]' >"$TOP/hub/owner/repo/profiles/main.toml"
    echo 'env = ["A=2"]' >"$TOP/hub/owner/repo/custom/extra.toml"
    echo '[package]' >"$TOP/hub/owner/repo/Cargo.toml"
    repository "$TOP/hub/owner/repo"
    git -C "$TOP/hub/owner/repo" add .
    git -C "$TOP/hub/owner/repo" commit -qm profiles
    git config --global "url.$TOP/hub/.insteadOf" https://github.com/
}

@test "a file is installed, its grants are printed, and it can be used" {
    printf 'ro = ["%s"]\n[macos]\nrw = ["~/Library/x"]\n' "$OUTSIDE" >agent.toml
    works bulle profiles install agent.toml
    prints "ro: $OUTSIDE"
    prints "rw: ~/Library/x [macos]"
    works bulle agent -- cat "$OUTSIDE/file"
}

@test "a directory's profiles may inherit from each other" {
    mkdir set
    echo 'inherits = "zbase"' >set/child.toml
    echo 'env = ["A=1"]' >set/zbase.toml
    echo notes >set/README.md
    works bulle --install-profiles ./set
    installed child.toml zbase.toml
}

@test "a repository gives its profiles/ directory" {
    publish
    works bulle profiles install "$TOP/hub/owner/repo"
    installed main.toml
}

@test "github: is cloned with git, and nothing is left behind" {
    publish
    works bulle profiles install github:owner/repo
    works bulle profiles install github:owner/repo/custom
    installed extra.toml main.toml
    exits 5 bulle profiles install github:owner/absent
    exits 2 bulle profiles install github:owner/repo/../..
    [ -z "$(ls -A "$TMPDIR")" ]
}

@test "a link out of a cloned repository is refused unread" {
    publish
    ln -s "$OUTSIDE/file" "$TOP/hub/owner/repo/custom/leak.toml"
    git -C "$TOP/hub/owner/repo" add .
    git -C "$TOP/hub/owner/repo" commit -qm link
    exits 2 bulle profiles install github:owner/repo/custom
    never_mentions secret
    installed
}

@test "a name that is there already needs --force" {
    profile agent 'env = ["A=old"]'
    echo 'env = ["A=new"]' | tee agent.toml >tool.toml
    exits 2 bulle profiles install agent.toml
    says --force
    exits 2 bulle profiles install tool.toml
    [ "$(bulle agent -- env)" = A=old ]
    works bulle profiles install --force agent.toml
    [ "$(bulle agent -- env)" = A=new ]
    installed agent.toml
}

@test "one bad profile means that none is installed" {
    mkdir set
    echo 'env = ["A"]' >set/good.toml
    for mistake in 'rxo = []' 'ro = ["$NOPE"]' 'ro = ["no:pe"]' 'inherits = "nope"' 'inherits = "wrong"' \
        'allow = ["netwrk"]' 'macos.ro = ["**"]'; do
        echo "$mistake" >set/wrong.toml
        exits 2 bulle profiles install set
        says "set/wrong.toml:1:"
        installed
    done
}

@test "a failure while writing leaves the old profiles whole" {
    profile a 'env = ["A=old"]'
    mkdir set "$CONFIG/profiles/b.toml"
    echo 'env = ["A=new"]' | tee set/a.toml >set/b.toml
    exits 5 bulle profiles install --force set
    [ "$(bulle a -- env)" = A=old ]
    installed a.toml
}

@test "--config installs elsewhere, making the directory" {
    echo 'env = ["A"]' >agent.toml
    works bulle --install-profiles agent.toml --config "$TOP/new/place"
    cmp agent.toml "$TOP/new/place/profiles/agent.toml"
}
