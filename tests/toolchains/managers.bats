#!/usr/bin/env bats
# Tools that stand between a command and its toolchain: a version manager, a prefix and a compiler cache.
# shellcheck disable=SC2016 # the sandboxed shell expands these
# shellcheck disable=SC2030,SC2031 # each test means to have its own variables

load ../e2e/helpers
load projects

# As mise would leave them after downloading them.
mise_with_two_versions() {
    local version installs=$HOME/.local/share/mise/installs
    for version in 1.0.0 2.0.0; do
        script "$installs/node/$version/bin/node" '#!/bin/sh' "echo node $version"
        script "$installs/python/$version/bin/python3" '#!/bin/sh' "echo python $version"
    done
    mkdir -p "$HOME/.config/mise"
    printf '%s\n' '[tools]' 'node = "1"' 'python = "1"' >"$HOME/.config/mise/config.toml"
    mise reshim
    PATH=$HOME/.local/share/mise/shims:$PATH
}

@test "mise: a shim runs your version, or that of a project that you trust" {
    mise_with_two_versions
    local policy
    for policy in node claude; do
        same_as_outside $policy,offline -- sh -c node
        prints_exactly "node 1.0.0"
    done
    same_as_outside python,offline -- python3
    prints_exactly "python 1.0.0"
    printf '%s\n' '[tools]' 'node = "2"' '[env]' 'MINE = "set"' >mise.toml
    mise trust --quiet
    for policy in node claude; do
        same_as_outside $policy,offline -- node
        prints_exactly "node 2.0.0"
    done
    denied bulle node,offline -- touch "$HOME"/.local/{share/mise/shims,state/mise/trusted-configs}/new
    [[ ! -e $HOME/.local/share/mise/shims/new && ! -e $HOME/.local/state/mise/trusted-configs/new ]]
}

@test "rust: a toolchain that rustup did not install compiles" {
    echo 'fn main() { println!("from rust"); }' >m.rs
    local policy
    for policy in rust claude,rust; do
        same_as_outside $policy,offline -- sh -c 'rustc m.rs && ./m'
        prints_exactly "from rust"
    done
    denied bulle c,offline -- env "$(command -v rustc)" m.rs
}

# In a network of its own, so that sccache's usual port is this test's.
@test "sccache: a build uses the server on its own side, whichever side starts one first" {
    needs_namespaces
    c_project
    cp m.c "$OUTSIDE"
    script "$TOP/builds" '#!/bin/bash -e' 'ip link set lo up' \
        'stop() { sccache --stop-server; bulle c -- sccache --stop-server; }' \
        'trap "stop &>/dev/null || true" EXIT' \
        'inside() { bulle c -- sccache cc -c m.c; }' \
        'outside() { (cd "$1" && sccache cc -c m.c); }' \
        'requests() { "$@" --show-stats --stats-format json | jq .stats.compile_requests; }' \
        'inside; outside "$1"; inside' \
        'requests sccache; requests bulle c -- sccache' \
        'stop >/dev/null' \
        'outside "$1"; inside; inside; inside' \
        'requests sccache; requests bulle c -- sccache'
    works unshare -cn --keep-caps "$TOP/builds" "$OUTSIDE"
    prints_exactly $'1\n2\n1\n3'
    [[ -f m.o && -f $OUTSIDE/m.o ]]
}
