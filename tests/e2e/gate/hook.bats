#!/usr/bin/env bats
# bulle gate --hook claude-code.
# shellcheck disable=SC2016,SC1003 # the scripts are data

load ../helpers
load gate

# event TOOL INPUT
event() {
    jq -cn --arg cwd "$PWD" --arg tool_name "$1" --argjson tool_input "$2" \
        '{session_id: "s", hook_event_name: "PreToolUse", $cwd, $tool_name, $tool_input}'
}

# hook DECISION TOOL INPUT ARGUMENT...
hook() {
    CLAUDE_PROJECT_DIR=$WORK works bulle gate --hook claude-code "${@:4}" < <(event "$2" "$3")
    json ".hookSpecificOutput | .hookEventName == \"PreToolUse\" and .permissionDecision == \"$1\""
}

# rewrite SCRIPT ARGUMENT...: sets $REWRITTEN.
rewrite() {
    hook allow Bash "$(jq -n --arg command "$1" '{$command}')" "${@:2}"
    REWRITTEN=$(jq -r .hookSpecificOutput.updatedInput.command <<<"$output")
}

@test "a command is allowed, asked about or denied" {
    rules 'prefix_rule(["git", "push"], "forbidden", justification = "use CI")'
    hook allow Bash '{"command": "ls", "timeout": 5}' tool -a untrusted
    json '.hookSpecificOutput.updatedInput.timeout == 5'
    hook ask Bash '{"command": "make"}' tool -a untrusted
    json '.hookSpecificOutput.updatedInput.command | contains("/bulle ")'
    hook ask Bash '{"command": "ls", "dangerouslyDisableSandbox": true}' tool
    hook deny Bash '{"command": "make && git push"}' tool
    prints "use CI"
}

@test "the rewritten command is confined by the hook's own policy" {
    rewrite "cat $OUTSIDE/file" tool
    denied bash -c "$REWRITTEN"
    rewrite "cat $OUTSIDE/file" tool --ro ../outside -a never -c granular.rules=true
    works bash -c "$REWRITTEN"
    rewrite 'touch made' -c sandbox_policy=read-only
    denied bash -c "$REWRITTEN"
    rewrite "true'; cat $OUTSIDE/file; echo '" tool
    exits 127 bash -c "$REWRITTEN"
    never_mentions secret
}

@test "quoting survives, here and in another directory" {
    mkdir "it's a \$dir"
    for directory in "$WORK" "$WORK/it's a \$dir"; do
        cd "$directory"
        for text in "printf '%s|' 'a b' \"c'd\" e\\ f '' \\\\" 'x=1; echo "$x" `echo y` $(echo "z") ! {a,b} # c' \
            $'cat <<\'E\'\n$HOME \'"\\\nE\npwd\n' $'printf %s "\t\e\r\x01" é\xe2\x80\xae' "echo \$'a\\'b'" 'echo a\'; do
            rewrite "$text" tool
            works bash -c "$REWRITTEN"
            prints_exactly "$(bash -c "$text")"
        done
    done
    rewrite 'touch ../made; exit 3' tool
    exits 3 bash -c "$REWRITTEN"
    [[ -e $WORK/made ]]
}

@test "moving elsewhere does not move the workspace" {
    cd "$OUTSIDE"
    rewrite 'cat file' tool
    denied bash -c "$REWRITTEN"
    hook deny Read '{"file_path": "file"}' tool
}

@test "file tools are held to the policy" {
    ln -s "$OUTSIDE" link
    for tool in Read Write Edit MultiEdit; do
        hook allow $tool "{\"file_path\": \"$WORK/new\"}"
        hook deny $tool "{\"file_path\": \"$OUTSIDE/file\"}" --auto-approve
        hook deny $tool '{"file_path": "link/file"}'
    done
    hook allow Read '{"file_path": "../outside/file"}' --ro "$OUTSIDE"
    hook deny NotebookEdit '{"notebook_path": "../outside/file"}' --ro "$OUTSIDE"
    hook deny Read '{"file_path": "~/.profile"}'
    hook deny Read '{"file_path": "/proc/self/environ"}' -s read-only
    hook ask Write '{"file_path": "new"}' -a untrusted
}

@test "a path that could mean two files is blocked" {
    mkdir -p a/b
    ln -s a/b link
    exits 2 bulle gate --hook claude-code < <(event Write '{"file_path": "link/../../outside/file"}')
    says "two files"
}

@test "searches and fetches are held to the policy" {
    touch .env
    hook allow Grep '{"pattern": "x"}'
    hook deny Grep '{"pattern": "x"}' --hide .env
    hook allow Glob '{"pattern": "**/*.c"}'
    hook deny Glob '{"pattern": "../outside/*"}'
    hook deny Glob '{"pattern": "*/../../*"}'
    hook allow WebFetch '{"url": "https://a.test/x"}' --allow-host a.test
    hook deny WebFetch '{"url": "https://b.test/a.test"}' --allow-host a.test
}

@test "unknown and MCP tools are asked about, and internal ones get no decision" {
    hook ask Novel '{}'
    hook ask mcp__server__tool '{}'
    hook deny mcp__server__tool '{}' -a granular
    hook ask mcp__server__tool '{}' -a granular -c granular.mcp_elicitations=true
    hook ask Skill '{}' -a granular -c granular.skill_approval=true
    works bulle gate --hook claude-code < <(event TodoWrite '{}')
    prints_exactly '{}'
}

@test "bad input exits 2" {
    for input in '' '{' '[]' '{}' "$(event Bash '{}')" "$(event Bash '{"command": ["ls"]}')" \
        "$(event Bash '{"command": "ls\u0000"}')" "$(event Read '{"file_path": ""}')" \
        "$(event WebFetch '{"url": "https://a.test@b.test/"}')" "$(printf '[%.0s' {1..5000})" \
        '{"cwd": "/no/such/place", "tool_name": "Bash", "tool_input": {"command": "ls"}}'; do
        exits 2 bulle gate --hook claude-code <<<"$input"
        [[ -z $output && -n $stderr ]]
    done
}

@test "every other failure exits 2" {
    event Bash '{"command": "ls"}' >input
    works bulle gate --hook claude-code <input
    for flag in no-such-profile --no-such-flag --rw=missing --rules=missing --log=missing/log --yolo --check \
        --env=API_TOKEN=x --env=PASSWORD=x "$HOME"; do
        exits 2 bulle gate --hook claude-code "$flag" <input
    done
    exits 2 bulle gate --hook other <input
    exits 2 sh -c 'bulle gate --hook claude-code <input >/dev/full'
    exits 2 sh -c 'bulle gate --hook claude-code <input >&-'
    exits 2 sh -c 'bulle gate --hook claude-code <&-'
    exits 2 sh -c 'ulimit -f 0; bulle gate --hook claude-code --log log <input'
    rules 'prefix_rule('
    exits 2 bulle gate --hook claude-code <input
}

@test "no option puts a secret's value into a command or a message" {
    for option in --env=API_TOKEN=hunter2 '-c env=["API_TOKEN=hunter2"]' '-c env=API_TOKEN=hunter2' \
        '-c linux.env=["API_TOKEN=hunter2"]' '-c env=["API_TOKEN=hunter2"] --env API_TOKEN=other'; do
        read -ra words <<<"$option"
        exits 2 bulle gate --hook claude-code tool "${words[@]}" < <(event Bash '{"command": "ls"}')
        never_mentions hunter2
    done
    rewrite 'printenv API_TOKEN MODE' tool -c 'env=["API_TOKEN", "MODE=fast"]'
    API_TOKEN=hunter2 works bash -c "$REWRITTEN"
    prints_exactly $'hunter2\nfast'
}
