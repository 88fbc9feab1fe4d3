#!/usr/bin/env bats
# Each agent starts with an empty home, no network and no login, so this goes no further than its
# help and what it can do alone.
# shellcheck disable=SC2016,SC2154 # the sandboxed shell expands these; bats sets stderr

load ../e2e/helpers
load projects

@test "claude: prints its help, and saves a setting" {
    works bulle claude,offline -- claude --help
    prints "Usage: claude"
    works bulle claude,offline -- claude mcp add --scope user mine true
    grep -q '"mine"' "$HOME/.claude/.claude.json"
}

@test "codex: prints its help, and saves a setting" {
    works bulle codex,offline -- codex --help
    prints "Usage: codex"
    works bulle codex,offline -- codex mcp add mine -- true
    grep -q mine "$HOME/.codex/config.toml"
}

@test "opencode: prints its help" {
    works bulle opencode,offline -- opencode --help
    contains "$output$stderr" "opencode run"
}

@test "pi: prints its help" {
    works bulle pi,offline -- pi --help
    contains "$output$stderr" "--provider"
}

@test "an agent's profile tests Node and Rust projects, leaving your crates alone" {
    node_project
    rust_project
    # Standing in for rustup's directory, which is where the agents' profiles look for a toolchain.
    RUSTUP_HOME=$(dirname "$(dirname "$(command -v cargo)")")
    export RUSTUP_HOME
    plant .cargo/registry/src/crate
    works bulle codex,offline -- sh -c 'npm install --offline --silent ./greet && npm test --silent && cargo test'
    prints "from node"
    prints "1 passed"
    out_of_reach bulle codex,offline -- touch "$HOME/.cargo/registry/src/new"
    works bulle codex,rust,offline -- sh -c 'cargo check && touch "$HOME/.cargo/registry/src/new"'
}
