#!/usr/bin/env bats
# bulle gate --install and --uninstall.
# shellcheck disable=SC2016 # the scripts are data

load ../helpers
load gate

settings() {
    SETTINGS=$HOME/.claude/settings.json
    mkdir -p "$HOME/.claude"
    printf '%s\n' "$@" >"$SETTINGS"
}

# installed_hook: answers an event as Claude Code would have it answered.
installed_hook() {
    event Bash '{"command": "ls"}' | sh -c "$(jq -r '.hooks.PreToolUse[-1].hooks[0].command' "$SETTINGS")"
}

@test "it keeps all else, can be repeated, and can be undone" {
    own='{"model": "é", "ratio": 0.1, "permissions": {"allow": ["Bash(exit)"], "deny": ["Bash(git push *)"]},
        "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}]}}'
    settings "$own"
    works bulle gate tool,git --install claude-code
    cp "$SETTINGS" once
    works bulle gate tool,git --install claude-code
    says already
    cmp once "$SETTINGS"
    works bulle gate tool -a untrusted --install claude-code
    works cat "$SETTINGS"
    json '(.hooks.PreToolUse | length == 2) and (.permissions.allow | length == 4)'
    never_mentions tool,git
    prints '"ratio": 0.1,'
    works bulle gate --uninstall claude-code
    diff <(jq . <<<"$own") <(jq . "$SETTINGS")
}

@test "beside a blob, the workspace that -C names is the one that is checked" {
    mkdir project settings
    works bullec tool,guard,offline -o "$BLOB"
    works bulle gate --blob "$BLOB" -C project --config settings --strict --install claude-code
    exits 4 bulle gate --blob "$BLOB" --config settings --strict --install claude-code
    says "rewrite the configuration"
}

@test "it makes the file, follows a link to it, and replaces a hook written by hand" {
    works bulle gate tool --install claude-code
    [[ $(stat -c %a "$HOME/.claude/settings.json") == 600 ]]
    works bulle gate --uninstall claude-code
    jq -e '. == {}' "$HOME/.claude/settings.json"
    settings '{"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [{"type": "command",
        "command": "bulle gate tool,git,guard --hook claude-code || exit 2"}]}]}}'
    mv "$SETTINGS" "$HOME/kept.json"
    chmod 640 "$HOME/kept.json"
    ln -s ../kept.json "$SETTINGS"
    works bulle gate tool --install claude-code
    [[ -L $SETTINGS && $(stat -c %a "$HOME/kept.json") == 640 ]]
    jq -e '.hooks.PreToolUse | length == 1 and (tostring | contains("guard") | not)' "$SETTINGS"
    CLAUDE_CONFIG_DIR=$HOME/other works bulle gate tool --install claude-code
    [[ -s $HOME/other/settings.json ]]
}

@test "settings that cannot be understood are left alone" {
    for case in $'{\n"env": {"KEY": "hunter2"}\n"hunter2": 1}|settings.json:3:' $'{\n// mine\n}|settings.json:2:' \
        '{"a": 1, "a": 2}|duplicate' '[]|no JSON object' '{"hooks": []}|must be an object'; do
        settings "${case%|*}"
        cp "$SETTINGS" before
        for option in --install --uninstall; do
            exits 2 bulle gate tool $option claude-code
            says "${case#*|}"
            never_mentions hunter2
            cmp before "$SETTINGS"
        done
    done
}

@test "a policy with a mistake is not installed" {
    for mistake in no-such-profile --rules=missing --env=API_TOKEN=x -aalways; do
        exits 2 bulle gate "$mistake" --install claude-code
    done
    exits 2 bulle gate tool --install other
    [[ ! -e $HOME/.claude/settings.json ]]
}

@test "once bulle is missing or broken, the hook blocks" {
    settings '{}'
    cp "$BUILD/bulle" "$TOP/bulle"
    works "$TOP/bulle" gate tool --install claude-code
    works installed_hook
    json '.hookSpecificOutput.updatedInput.command | contains("--confine")'
    for text in '' 'exit 0' 'echo garbage' 'kill -KILL $$' 'echo {}; exit 1'; do
        printf %s "$text" >"$TOP/bulle"
        exits 2 installed_hook
    done
    rm "$TOP/bulle"
    exits 2 installed_hook
}

@test "a rewritten command does not run unconfined if bulle has gone since" {
    cp "$BUILD/bulle" "$TOP/bulle"
    PATH=$TOP:$PATH rewrite 'touch made' tool
    rm "$TOP/bulle"
    exits 127 bash -c "$REWRITTEN"
    works bash -c "exit() { :; }; $REWRITTEN"
    [[ ! -e made ]]
}
