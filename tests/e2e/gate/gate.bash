# shellcheck shell=bash disable=SC2154,SC2034 # bats sets output, and tests read the rest
# What the tests of bulle gate share.

# rules LINE...: the user's own.
rules() {
    mkdir -p "$CONFIG/rules"
    printf '%s\n' "$@" >"$CONFIG/rules/test.rules"
}

# decides ACTION ARGUMENT...
decides() {
    works bulle gate --check "${@:2}"
    [[ $output =~ \"action\":\ *\"$1\" ]] || contains "$output" "$1, for: ${*:2}"
}

# unattended COMMAND...: with no controlling terminal, even if the tests have one.
unattended() {
    setsid -w "$@"
}

# start ARGUMENT...: a served gate, whose process is $GATE. It has compiled its policy once it has
# answered a request, so a test may then change the files that the policy came from.
start() {
    mkfifo "$TOP/requests" "$TOP/replies"
    bulle gate --serve "$@" <"$TOP/requests" >"$TOP/replies" 3>&- &
    GATE=$!
    echo "$GATE" >>"$TOP/started"
    exec {REQUESTS}>"$TOP/requests" {REPLIES}<"$TOP/replies"
    send '{"type": "cancel", "target": "nothing"}' '.cancelled == false'
}

# receive FILTER: the next line satisfies the jq filter.
receive() {
    read -r -t 20 output <&"$REPLIES"
    json "$1"
}

# send LINE FILTER
send() {
    printf '%s\n' "$1" >&"$REQUESTS"
    receive "$2"
}

execute() {
    send "$(jq -cn --arg command "$1" '{type: "exec", $command}')" "$2"
}

control() {
    send "{\"type\": \"control\", \"line\": \"$1\"}" "$2"
}

# is_gone FILE: the process whose id it holds has ended.
is_gone() {
    [[ -s $1 && $(ps -o stat= -p "$(<"$1")") != [^Z]* ]]
}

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
