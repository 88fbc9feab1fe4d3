#!/usr/bin/env bats
# What bulle does to an agent's command line and settings. A stand-in prints its arguments; the real
# agents are in tests/agents.
# shellcheck disable=SC2016,SC2154 # the sandboxed shell expands these; bats sets stderr

load ../helpers

stand_in() {
    script "$HOME/.local/bin/$1" '#!/bin/sh' 'echo "$*"'
    mkdir -p "$HOME/.$1"
    PATH=$HOME/.local/bin:$PATH
}

@test "a command that starts with a dash is arguments for the default application" {
    stand_in claude
    works bulle claude -- --resume 'a b'
    prints_exactly "--resume a b"
    works bullec claude -o "$BLOB"
    works bulle-exec "$BLOB" -- --resume
    prints_exactly --resume
    profile mine 'inherits = "tool"' 'default_app = "echo first"'
    works bulle mine -- -n
    prints_exactly "first -n"
    exits 127 bulle tool -- --resume
    says default_app
}

@test "codex: its daemon and its own sandbox are off, and a note says so" {
    stand_in codex
    works bulle codex
    prints_exactly "--no-daemon -c sandbox_mode=danger-full-access"
    says "its daemon and its own sandbox off"
    works bulle codex -- codex exec task
    prints_exactly "--no-daemon -c sandbox_mode=danger-full-access exec task"
    works bulle codex -- --no-daemon -s danger-full-access
    prints_exactly "--no-daemon -s danger-full-access"
}

@test "codex: a mode in its arguments is refused, however it is spelled" {
    stand_in codex
    local words
    # shellcheck disable=SC2089 # Codex is to get the quotes
    for words in '-s read-only' -sread-only 'exec --sandbox=read-only' '-c sandbox_mode="read-only"' \
        '--config default_permissions=:read-only' '--sandbox workspace-write' --approve-for-me; do
        # shellcheck disable=SC2086,SC2090 # it is several words
        exits 2 bulle codex -- codex $words
        says "cannot start inside this one"
    done
    works bulle codex -- codex exec -- -s read-only
}

@test "codex: a mode in its settings is never widened in silence" {
    stand_in codex
    echo 'sandbox_mode = "workspace-write"' >"$HOME/.codex/config.toml"
    works bulle codex
    says "warning: $HOME/.codex/config.toml asks for Codex's \"workspace-write\""
    echo 'sandbox_mode = "read-only"' >"$HOME/.codex/careful.config.toml"
    exits 2 bulle codex -- -p careful
    says "careful.config.toml asks"
    printf '%s\n' 'sandbox_mode = "read-only"' 'table = {' '}' >"$HOME/.codex/config.toml"
    works bulle codex
    says "config.toml is not TOML 1.0"
    mkdir .codex && printf '\357\273\277sandbox_mode = "read-only"\r\n' >.codex/config.toml
    exits 2 bulle codex
    says "--no-workspace --rox ."
    works bulle codex -- -s danger-full-access
}

@test "claude: its own sandbox is turned off with a warning, and only if it is on" {
    stand_in claude
    works bulle claude -- -p task
    prints_exactly "-p task"
    says_nothing
    echo '{"sandbox": {"enabled": true}}' >"$HOME/.claude/settings.json"
    works bulle claude -- -p task
    prints_exactly '--settings {"sandbox":{"enabled":false}} -p task'
    says "warning: $HOME/.claude/settings.json turns Claude Code's own sandbox on"
    works bulle claude -- --settings mine.json
    prints_exactly "--settings mine.json"
    says "its commands fail unless your --settings"
}

@test "claude: the first run takes a copy of your servers and onboarding" {
    echo '{"mcpServers": {"mine": {}}}' >"$HOME/.claude.json"
    works bulle claude -- sh -c 'cd "$CLAUDE_CONFIG_DIR"; cat .claude.json; stat -c %a .claude.json; echo changed >.claude.json'
    prints_exactly $'{"mcpServers": {"mine": {}}}\n600'
    says "copied ~/.claude.json"
    works bulle claude -- cat "$HOME/.claude/.claude.json"
    prints_exactly changed
    says_nothing
    grep -q mine "$HOME/.claude.json"
}

@test "settings that are a link to somewhere ungranted draw a warning, whose flag works" {
    stand_in claude
    mkdir "$HOME/dotfiles" && echo '{}' >"$HOME/dotfiles/claude.json"
    ln -s ../dotfiles/claude.json "$HOME/.claude/settings.json"
    out_of_reach bulle claude -- cat "$HOME/.claude/settings.json"
    says "the agent will not see $HOME/.claude/settings.json"
    says "add --ro $HOME/dotfiles/claude.json"
    works bulle claude --ro "$HOME/dotfiles/claude.json" -- cat "$HOME/.claude/settings.json"
    says_nothing
}

@test "managed settings can be read, and not changed" {
    needs_namespaces
    needs unshare
    mkdir "$TOP/etc"
    local agent
    for agent in claude-code codex opencode; do
        script "$TOP/etc/$agent/settings" managed
        works unshare -Ucm --keep-caps sh -c 'mount --bind "$0" /etc &&
            exec bulle "${1%-code}" -- /bin/sh -c "cat /etc/$1/settings && ! touch /etc/$1/settings"' "$TOP/etc" "$agent"
        prints_exactly managed
    done
}

@test "shared skills and PI_CODING_AGENT_DIR are there" {
    script "$HOME/.agents/skills/one/SKILL.md" skill
    local agent
    for agent in claude codex opencode pi; do
        works bulle "$agent" -- cat "$HOME/.agents/skills/one/SKILL.md"
    done
    PI_CODING_AGENT_DIR=$HOME/elsewhere works bulle pi -- sh -c 'touch "$PI_CODING_AGENT_DIR/made"'
    [[ -f $HOME/elsewhere/made ]]
}

@test "an agent that is installed below its settings cannot rewrite itself" {
    needs_namespaces
    local program
    for program in .claude/local/claude .codex/packages/standalone/bin/codex .pi/agent/install/bin/pi; do
        script "$HOME/$program" '#!/bin/sh' 'echo ran'
        PATH=$HOME/${program%/*}:$PATH
        works bulle "${program##*/}"
        prints_exactly ran
        denied bulle "${program##*/}" -- tee "$HOME/$program" </dev/null
        exits 1 bulle "${program##*/}" -- mv "$HOME/${program%/*}" "$HOME/${program%%/*}/aside"
        works bulle "${program##*/}" -- touch "$HOME/${program%%/*}/settings"
    done
}

@test "a write grant that reaches other programs' sockets draws a warning and a lint" {
    export XDG_RUNTIME_DIR=$TOP/run
    mkdir "$XDG_RUNTIME_DIR"
    local directory
    for directory in /tmp /run "$XDG_RUNTIME_DIR"; do
        works bullec tool --rw "$directory" -o "$BLOB"
        says "reaches other programs' sockets"
        says "--private"
        run bullec check "$BLOB"
        prints sockets-writable
        works bullec tool --ro "$directory" -o "$BLOB"
        never_mentions sockets
    done
}

@test "trace recommends the private view, not a grant of /tmp" {
    exits 1 bulle trace tool -- touch "/tmp/made-by-$$"
    says "add --private"
    never_mentions "--rw /tmp"
}

@test "a daemon's directory must be plain, absolute and named after the user" {
    local value
    for value in /tmp/daemon 'daemon-$UID' '/tmp/*-$UID' '/tmp/../x-$UID'; do
        profile mine "daemon_sockets = [\"$value\"]"
        exits 2 bulle mine -- true
        says "mine.toml:1:"
    done
}
