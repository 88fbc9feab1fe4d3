#!/usr/bin/env bats
# bulle gate with one command: the decision, its settings, and the prompt.

load ../helpers
load gate

# row UNTRUSTED ON_REQUEST GRANULAR NEVER ARGUMENT...
row() {
    decides "$1" -a untrusted "${@:5}"
    decides "$2" -a on-request "${@:5}"
    decides "$3" -a granular "${@:5}"
    decides "$4" -a never "${@:5}"
}

# answered STATUS ANSWER ARGUMENT...
answered() {
    exits "$1" on_terminal 'expect:show policy' 'expect:> ' "send:$2" -- bulle gate "${@:3}"
}

@test "every cell of the decision table" {
    rules 'prefix_rule(["rm"], "forbidden")' 'prefix_rule(["mv"], "prompt")' 'prefix_rule(["cp"])'
    row deny deny deny deny -- rm x
    row ask ask deny deny -- mv x y
    row ask ask ask deny -c granular.rules=true -- mv x y
    row run run run run -- cp x y
    row run run run run -- ls
    row ask run run run -- touch x
    row ask ask deny deny --request-approval -- ls
    row ask ask ask deny --request-approval -c granular.sandbox_approval=true -- ls
    row deny deny deny deny --request-approval --auto-approve -- rm x
}

@test "--check runs nothing, and defaults to on-request" {
    decides run tool -- touch made
    [[ ! -e made ]]
    works unattended bulle gate --check --request-approval -- ls
    json '.action == "ask" and .matchedRules == [] and (has("decision") | not)'
}

@test "with no terminal the default is never, and a question is a refusal" {
    works unattended bulle gate -- touch made
    exits 77 unattended bulle gate --request-approval -- rm made
    says '"never"'
    exits 77 unattended bulle gate -a untrusted -- rm made <<<y
    says "no terminal"
    [[ -e made ]]
}

@test "the command keeps its input, output and status" {
    exits 9 bulle gate tool -- sh -c 'cat; exit 9' <<<hello
    prints_exactly hello
    exits 127 bulle gate -- no-such-program
    exits 2 bulle gate
}

@test "an --env-file that is a pipe reaches the command" {
    works bulle gate --env-file <(echo GREETING=hello) -- printenv GREETING
    prints_exactly hello
}

@test "y and a run the command, and n or the end of input does not" {
    answered 0 'y\n' -a untrusted -- touch one
    prints "Command:   touch one"
    prints "Directory: $WORK"
    answered 0 'a\n' -a untrusted -- touch two
    answered 77 'n\n' -a untrusted -- touch three
    prints "the user said no"
    answered 77 '\x04' -a untrusted -- touch four
    [[ $(echo *) == "one two" ]]
}

@test "p shows the policy, and a word that is no answer is asked again" {
    exits 77 on_terminal 'expect:> ' 'send:p\n' 'expect:approval policy: untrusted' 'expect:> ' \
        'send:abort\n' 'expect:Type y' 'send:\n' 'expect:Type y' 'send:No\n' -- bulle gate reviewer -- touch made
    prints "Sandbox:   read-only"
}

@test "the answer comes from the terminal, and standard input is the command's" {
    exits 77 on_terminal 'expect:> ' 'send:n\n' -- sh -c 'echo y | bulle gate -a untrusted -- tee made'
    [[ ! -e made ]]
    works on_terminal 'expect:> ' 'send:yes\n' -- sh -c 'echo n | bulle gate -a untrusted -- tee made'
    [[ $(<made) == n ]]
}

@test "what was typed before the question does not answer it" {
    exits 77 on_terminal 'send:go\ny\n' 'expect:> ' 'send:n\n' -- \
        sh -c 'read -r _; bulle gate -a untrusted -- touch made'
    [[ ! -e made ]]
}

@test "the prompt escapes what could redraw it" {
    answered 77 'n\n' -a untrusted -- touch $'a\e[2K\rb\nCommand: ls' $'\xe2\x80\xae' $'\xc2\x9b'
    for raw in $'\e[2K' $'\r' $'\nCommand: ls' $'\xe2\x80\xae' $'\xc2\x9b'; do
        never_mentions "$raw"
    done
    prints '[2K'
}

@test "recipe: read-only and untrusted" {
    for policy in reviewer '-s read-only -a untrusted'; do
        read -ra flags <<<"$policy"
        works unattended bulle gate "${flags[@]}" -- cat "$OUTSIDE/file"
        exits 77 unattended bulle gate "${flags[@]}" -- touch made
        answered 1 'y\n' "${flags[@]}" -- touch made
        prints "Permission denied"
    done
}

@test "recipe: workspace-write and on-request" {
    needs_namespaces
    works unattended bulle gate -s workspace-write -a on-request -- touch made
    answered 1 'y\n' -s workspace-write --request-approval -- touch "$OUTSIDE/made"
    [[ -e made && ! -e $OUTSIDE/made ]]
}

@test "recipe: a bounded sandbox and never" {
    denied bulle gate -s read-only -a never -- touch made
    needs_namespaces
    works bulle gate -s workspace-write -a never -- touch made
    says_nothing
    denied bulle gate -s workspace-write -a never -- touch "$OUTSIDE/made"
}

@test "recipe: external-sandbox and never" {
    works bulle gate -s external-sandbox -a never -- touch "$OUTSIDE/made"
    never_mentions disposable
}

@test "recipe: full access and untrusted" {
    exits 77 unattended bulle gate -s danger-full-access -a untrusted -- touch "$OUTSIDE/made"
    answered 0 'y\n' -s danger-full-access -a untrusted -- touch "$OUTSIDE/made"
    never_mentions disposable
    [[ -e $OUTSIDE/made ]]
}

@test "recipe: full access and never draws a warning" {
    works bulle gate -s danger-full-access -a never -- touch "$OUTSIDE/made"
    says disposable
    works bulle gate -s danger-full-access --auto-approve -- true
    says disposable
}

@test "--yolo is refused, and each of its meanings has a flag" {
    exits 2 bulle gate --yolo -- true
    says --auto-approve
    says --dangerously-bypass-approvals-and-sandbox
    denied bulle gate -a untrusted --auto-approve -- touch "$OUTSIDE/made"
    works bulle gate -a untrusted --dangerously-bypass-approvals-and-sandbox -- touch "$OUTSIDE/made"
}

# everywhere ACTION KEY VALUE ARGUMENT...: a setting, from -c, a profile and both parts of config.toml.
everywhere() {
    decides "$1" -c "$2=${3//\"/}" "${@:4}"
    profile mine "$2 = $3"
    decides "$1" mine "${@:4}"
    config "$2 = $3"
    decides "$1" "${@:4}"
    config '[defaults]' "$2 = $3"
    decides "$1" "${@:4}"
    config ''
}

@test "each setting comes from -c, a profile or config.toml" {
    everywhere ask approval_policy '"untrusted"' -- touch x
    everywhere deny approval_mode '"plan"' -- touch x
    everywhere ask tools.approvalMode '"ask"' -- touch x
    everywhere run auto_approve true --request-approval -- touch x
    everywhere ask granular.sandbox_approval true -a granular --request-approval -- touch x
    rules 'prefix_rule(["touch"], "prompt")'
    everywhere ask granular.rules true -a granular -- touch x
}

@test "a later setting wins, and a later policy undoes approving automatically" {
    decides run reviewer -a never -- touch x
    config 'auto_approve = true'
    decides ask reviewer -- touch x
    decides run reviewer --auto-approve -- touch x
}

@test "a wrong setting stops the command" {
    exits 2 bulle gate -a untrustd -- touch made
    says '"untrusted"'
    exits 2 bulle gate -c approval_mode=plann -- touch made
    exits 2 bulle gate -c aproval_policy=never -- touch made
    exits 2 bulle gate -c approval_policy -- touch made
    config 'approval_policy = "sometimes"'
    exits 2 bulle gate -- touch made
    says config.toml:1:
    [[ ! -e made ]]
}

@test "the log gets a line for each decision, and what cannot be logged does not run" {
    works bulle gate --log "$TOP/log" -- true
    exits 77 unattended bulle gate --log "$TOP/log" -a untrusted -- touch $'a\nb'
    works jq -s . "$TOP/log"
    json 'map([.type, .command, .action]) == [["exec", ["true"], "run"], ["exec", ["touch", "a\nb"], "deny"]]'
    ln -s "$OUTSIDE/file" link
    exits 5 bulle gate --log link -- touch made
    [[ ! -e made && $(<"$OUTSIDE/file") == secret ]]
}
