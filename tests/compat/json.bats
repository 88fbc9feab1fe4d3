#!/usr/bin/env bats
# Each JSON key that a release prints is still printed by the same command line, with the same type.
# Today's programs may print more.
# shellcheck disable=SC2016,SC2088 # the entries are bulle's to expand

load ../e2e/helpers
load ../e2e/gate/gate
load upgrade

# keys LABEL: for JSON values on standard input, lines such as "LABEL 0 .rules[].path string", where
# the number counts the values. It fails if there are none.
keys() {
    jq -ners --arg name "$1" 'input | to_entries[] | .key as $number | .value | paths as $path |
        ($path | map(if type == "number" then "[]" else "." + . end) | add) as $key |
        "\($name) \($number) \($key) \(getpath($path) | type)"'
}

shown_keys() {
    [[ $1 == portable ]] || show_policy --json "$@" | keys "show $1"
}

show_keys() {
    each_policy shown_keys
    bulle --policy=json mine | keys --policy
    bulle doctor --json | keys doctor
}

@test "show and doctor" {
    make_policy_files
    no_line_is_lost show_keys
    grep -qxF 'show profile 0 .resolution[].results[].path string' "$TOP/released"
}

# One jq reads all of a blob's reports, since starting it is most of the time taken.
audited_keys() {
    local blob=$TOP/blobs/$1
    compile_policy "$@"
    {
        bullec dump --json "$blob"
        bullec diff --json "$TOP/blobs/empty" "$blob" || (($? == 1))
        bullec diff --json "$blob" "$TOP/blobs/empty" || (($? == 1))
        bullec check --format json --assert "$TOP/never.toml" "$blob" || (($? == 1))
        bullec check --format sarif --assert "$TOP/never.toml" "$blob" || (($? == 1))
    } >"$TOP/reports"
    keys "dump,diff,diff,check,sarif $1" <"$TOP/reports"
}

audit_keys() {
    each_policy audited_keys
}

@test "dump, diff and check" {
    make_policy_files
    printf '%s\n' 'never_read = ["~/notes", "~/.ssh"]' 'network = "none"' >"$TOP/never.toml"
    no_line_is_lost audit_keys
    grep -qF 'ports 0 .ports[].port number' "$TOP/released"
    grep -qF 'rights 4 .runs[].results[].ruleId string' "$TOP/released"
}

requests() {
    cat <<END
{"id": 1, "type": "exec", "command": ["echo", "out"]}
{"id": "two", "type": "exec", "command": "git push"}
{"id": 3, "type": "exec", "command": "touch new"}
{"type": "control", "line": "/approve 1 p"}
{"type": "control", "line": "/approve 1"}
{"type": "exec", "command": "touch new", "check": true}
{"type": "exec", "command": "exit 3", "ask": true}
{"type": "exec", "command": ["cat", "$OUTSIDE/file"]}
{"type": "read", "path": "$OUTSIDE/file"}
{"type": "edit", "path": "new", "change": "one line"}
{"type": "network", "address": "one.test:443", "protocol": "https"}
{"type": "control", "line": "/sandbox-add-read-dir $OUTSIDE"}
{"type": "control", "line": "/reload"}
{"type": "unknown"}
END
}

hook_keys() {
    jq -cn --arg cwd "$PWD" --arg tool_name "$1" --argjson tool_input "$2" \
        '{hook_event_name: "PreToolUse", $cwd, $tool_name, $tool_input}' |
        bulle gate tool -a untrusted --hook claude-code | keys "hook $*"
}

gate_keys() {
    local command
    for command in ls 'git push' 'touch new'; do
        bulle gate tool -a untrusted --check -- sh -c "$command" | keys "check $command"
        hook_keys Bash "{\"command\": \"$command\"}"
    done
    hook_keys Read "{\"file_path\": \"$OUTSIDE/file\"}"
    requests | bulle gate tool -a untrusted --serve --log "$HOME/log" | keys serve
    keys log <"$HOME/log"
}

@test "the gate: --check, --hook, --serve and --log" {
    rules 'prefix_rule(["git", "push"], "forbidden", justification = "use CI")' \
        'network_rule("one.test", "https", "forbidden")'
    no_line_is_lost gate_keys
    grep -qxF 'serve 0 .exit_code number' "$TOP/released"
    grep -qF '.networkRuleMatch.host string' "$TOP/released"
}

trace_keys() {
    bulle trace --json -- cat "$OUTSIDE/file" | keys trace
}

@test "trace" {
    no_line_is_lost trace_keys
    grep -qxF 'trace 0 .denials[].subject string' "$TOP/released"
}
