#!/usr/bin/env bats
# The command lines and the profile that users of the Go bulle know from its documentation. The
# agents are stand-ins that print where they run, and ping is curl against a loopback server.
# shellcheck disable=SC2016 # the entries are bulle's to expand

load ../helpers

install_agents() {
    for agent in claude codex pi opencode; do
        script "$TOP/agents/bin/$agent" '#!/bin/sh' "echo $agent in \$PWD \${GITHUB_TOKEN-}"
    done
    PATH=$TOP/agents/bin:$PATH
}

@test "each agent profile starts its agent in the workspace" {
    install_agents
    for agent in claude codex pi opencode; do
        works bulle --profile $agent
        prints_exactly "$agent in $WORK"
    done
    works bulle "$OUTSIDE" --profile claude
    prints_exactly "claude in $OUTSIDE"
    works bulle --profile codex,offline
    works bulle codex,offline
}

@test "one-off grants go on top of a profile" {
    install_agents
    mkdir "$HOME/Desktop"
    touch README.qmd
    GITHUB_TOKEN=given works bulle --profile claude --ro README.qmd --rw "$HOME/Desktop" --env GITHUB_TOKEN
    prints given
}

@test "explicit commands" {
    repository
    works bulle -- ls
    works bulle -- /bin/ls
    works bulle --rox /bin -- ls
    works bulle --add-exec -- /bin/ls
    works bulle offline --rox /bin -- /bin/ls
    works bulle --profile offline --rox /bin -- /bin/ls
    prints_exactly tracked
    works bulle -- /usr/bin/git status
    works bulle --add-exec --add-libs -- /usr/bin/git status
    works bulle --rox /usr/bin --env HELLO=WORLD -- printenv HELLO
    prints_exactly WORLD
    exits 127 bulle -- no-such-command
    says 'command not found before sandbox setup: "no-such-command"'
}

@test "a profile and then a workspace" {
    repository "$HOME/repos/project"
    works bulle git "$HOME/repos/project" -- git status
    prints "nothing to commit"
}

@test "tool has the network, and offline after it takes it away" {
    serve "$OUTSIDE"
    works bulle --profile tool -- curl -sS "http://localhost:$PORT/file"
    prints_exactly secret
    exits 7 bulle --profile tool,offline -- curl -sS "http://127.0.0.1:$PORT/file"
}

@test "inspecting an agent's policy" {
    install_agents
    works bulle show codex
    prints "network: full"
    works bulle --profile codex --policy
    prints "resolution:"
    works bulle --policy=json "$OUTSIDE" --rox /bin -- /bin/ls
    json --arg w "$OUTSIDE" '.workspace_path == $w'
    works bulle --list-profiles
    for name in claude codex default keychain macos-certs macos-dns network offline opencode pi tool; do
        grep -qx $name <<<"$output"
    done
}

@test "a profile with every group of options" {
    install_agents
    mkdir -p "$HOME/.cache/example-agent"
    profile agent 'title = "Agent"' 'description = "everything"' 'inherits = ["tool", "keychain"]' \
        'default_app = "codex"' 'ro = ["README.md"]' 'rox = ["/usr/bin"]' 'rw = ["$TMP/bulle/tmp"]' \
        'rwx = ["$HOME/.cache/example-agent"]' 'env = ["HOME", "USER", "NODE_ENV=development"]' \
        'allow = ["network"]' 'deny = []' 'add_exec = true' 'add_libs = true' \
        '[macos]' 'ro = ["$HOME/Library/Preferences"]' 'mach_lookup = ["com.apple.trustd.agent"]' \
        'deny_mach_lookup = ["com.apple.SystemConfiguration.configd"]' \
        '[linux]' 'ro = ["$HOME/.config"]' 'rox = ["/usr/bin"]'
    works bulle --profile agent
    prints "codex in $WORK"
    works bulle agent -- sh -c 'touch "$TMP/bulle/tmp/f" ~/.cache/example-agent/f && ls ~/.config && echo $NODE_ENV'
    prints development
}
