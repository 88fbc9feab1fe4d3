#!/usr/bin/env bats
# bulle gate --serve.

load ../helpers
load gate

# answers ACTIONS ARGUMENT... <REQUESTS
answers() {
    works bulle gate --serve "${@:2}"
    output=$(jq -r .action <<<"$output" | xargs)
    prints_exactly "$1"
}

@test "a command runs in the sandbox, and its reply has all that it did" {
    mkdir sub
    start tool
    send '{"id": "a", "type": "exec", "command": ["sh", "-c", "echo out; echo err >&2; exit 3"]}' \
        '.id == "a" and .action == "run" and .exit_code == 3 and .stdout == "out\n" and .stderr == "err\n"'
    send '{"type": "exec", "command": ["pwd"], "cwd": "sub"}' ".stdout == \"$WORK/sub\\n\""
    send '{"type": "exec", "command": "touch made", "check": true}' '.action == "run" and .exit_code == null'
    execute "cat $OUTSIDE/file" '.exit_code == 1 and .stdout == ""'
    execute "printf 'a\\377\\0'" '.stdout == "a\ufffd\u0000"'
    [[ ! -e made ]]
}

@test "long output is cut" {
    bulle gate --serve tool <<<'{"type": "exec", "command": "seq 1000000"}' >reply
    jq -e '.truncated and .exit_code == 0 and (.stdout | length < 5000000)' reply
}

@test "a question is held until it is answered, once" {
    start tool -a untrusted
    send '{"id": 7, "type": "exec", "command": "touch one"}' '.pending == 1 and (.prompt | contains("touch one"))'
    execute 'touch two' '.action == "ask" and .pending == 2'
    control '/approve 2 p' '.pending == 2 and (.policy | contains("untrusted"))'
    control '/approve 2x' .error
    control '/approve 2 n' '.action == "deny"'
    [[ ! -e one ]]
    control '/approve 1' '.exit_code == 0 and .request_id == 7'
    control '/approve 1' .error
    execute 'touch one' '.action == "ask"'
    [[ -e one && ! -e two ]]
}

@test "always covers the same command, the host, the category, or any edit" {
    start tool -a untrusted
    execute 'touch one' .pending
    control '/approve 1 a' '.exit_code == 0'
    execute 'touch one' '.exit_code == 0'
    send '{"type": "edit", "path": "a", "change": "a null check"}' '.prompt | contains("a null check")'
    control '/approve 2 a' '.action == "run"'
    send '{"type": "edit", "path": "b"}' '.action == "run"'
    send "{\"type\": \"edit\", \"path\": \"file\", \"cwd\": \"$OUTSIDE\"}" '.action == "deny"'
    send '{"type": "network", "address": "a.test:443"}' .pending
    control '/approve 3 a' '.action == "run"'
    send '{"type": "network", "address": "a.test:80"}' '.action == "run"'
    send '{"type": "skill_approval", "description": "one"}' .pending
    control '/approve 4 a' '.action == "run"'
    send '{"type": "skill_approval", "description": "two"}' '.action == "run"'
    execute 'touch one two' .pending
    send '{"type": "network", "address": "b.test:443"}' .pending
    send '{"type": "mcp_elicitations"}' .pending
}

@test "each of the five categories is off until it is set" {
    categories=(sandbox_approval rules skill_approval request_permissions mcp_elicitations)
    printf '{"type": "%s"}\n' "${categories[@]}" >requests
    answers 'deny deny deny deny deny' -a granular <requests
    answers 'deny deny deny deny deny' -a never <requests
    answers 'ask ask ask ask ask' <requests
    for on in "${!categories[@]}"; do
        expected=(deny deny deny deny deny)
        expected[on]=ask
        answers "${expected[*]}" -a granular -c "granular.${categories[on]}=true" <requests
        config '[granular]' "${categories[on]} = true"
        answers "${expected[*]}" -a granular <requests
        config ''
    done
}

@test "every rung of the ladder, for a read, a write and a command" {
    printf '%s\n' '{"type": "read", "path": "f"}' '{"type": "edit", "path": "f"}' \
        '{"type": "exec", "command": ["ls"], "check": true}' >requests
    answers 'run deny deny' --approval-mode plan <requests
    answers 'run ask ask' --approval-mode ask <requests
    answers 'run run ask' --approval-mode auto-edit <requests
    answers 'run run run' --approval-mode yolo -a untrusted <requests
    answers 'run deny deny' --approval-mode ask -a never <requests
    answers 'run deny run' --approval-mode yolo -s read-only <requests
}

@test "a network rule decides within what the sandbox allows" {
    rules 'network_rule("a.test", "https", "allow")' 'network_rule("b.test", "https", "forbidden")'
    printf '{"type": "network", "address": "%s.test:443", "protocol": "https"}\n' a B c >requests
    answers 'run deny ask' tool -a untrusted <requests
    answers 'deny deny deny' tool,offline -a untrusted <requests
}

@test "/sandbox-add-read-dir shows its diff, and takes effect only when approved" {
    start tool --auto-approve
    control "/sandbox-add-read-dir $OUTSIDE" '.pending == 1 and (.diff | contains("outside"))'
    execute "cat $OUTSIDE/file" '.exit_code == 1'
    control '/approve 1 n' '.action == "deny"'
    execute "cat $OUTSIDE/file" '.exit_code == 1'
    control "/sandbox-add-read-dir $OUTSIDE" .pending
    control '/approve 2' '.action == "run"'
    control /reload '.action == "run"'
    execute "cat $OUTSIDE/file" '.stdout == "secret\n"'
    execute "touch $OUTSIDE/made" '.exit_code == 1'
    control '/sandbox-add-read-dir relative' .error
}

@test "/elevate-sandbox proposes the next mode, or the flags given" {
    start -s read-only --allow-git-writes
    control /elevate-sandbox '.pending == 1'
    execute 'touch made' '.exit_code == 1'
    control '/approve 1' '.action == "run"'
    execute 'touch made' '.exit_code == 0'
    control '/elevate-sandbox danger-full-access' '.pending == 2'
    control "/elevate-sandbox --add-dir $OUTSIDE" '.pending == 3'
    control '/approve 2' .error
    control '/approve 3' '.action == "run"'
    execute "touch $OUTSIDE/made" '.exit_code == 0'
    execute "touch $HOME/made" '.exit_code == 1'
    control '/elevate-sandbox --dangerously-bypass-approvals-and-sandbox' .error
}

@test "/reload applies new rules to held requests, asks before widening, and survives a broken file" {
    start tool -a untrusted
    execute 'touch made' '.pending == 1'
    rules 'prefix_rule(["touch"], "forbidden")'
    control /reload '.action == "run"'
    control '/approve 1' '.action == "deny"'
    rules 'prefix_rule('
    control /reload '.error | contains("test.rules:")'
    execute 'touch made' '.action == "deny"'
    rules ''
    config "ro = ['$OUTSIDE']"
    control /reload '.action == "ask"'
    execute "cat $OUTSIDE/file" '.exit_code == 1'
}

@test "/reload names a changed variable, and shows no value from a file or of a secret" {
    echo PLAIN=hunter1 >"$TOP/values"
    config '[defaults]' 'env = ["API_TOKEN=hunter2", "MODE=slow"]'
    start tool --env-file "$TOP/values"
    execute 'printenv PLAIN' '.stdout == "hunter1\n"'
    echo PLAIN=hunter3 >"$TOP/values"
    config '[defaults]' 'env = ["API_TOKEN=hunter4", "MODE=fast"]'
    control /reload '.diff | contains("set PLAIN") and contains("set API_TOKEN") and contains("MODE=fast")'
    never_mentions hunter
    control '/approve 1 p' '.policy | contains("PLAIN")'
    never_mentions hunter
    control '/approve 1' '.action == "run"'
    execute 'printenv PLAIN API_TOKEN' '.stdout == "hunter3\nhunter4\n"'
}

@test "the log leaves out the values of the variables that a change of sandbox sets" {
    start tool --log "$TOP/log"
    control '/elevate-sandbox --env API_TOKEN=hunter1 --env=URL=hunter5 --env MODE -c timeout=1h --env B=1 --env A=hunter7,B=1' '.pending == 1'
    control '/approve 1' '.action == "run"'
    control "/elevate-sandbox --env=API_TOKEN=hunter2 -c env=[\\\\'MY_SECRET=hunter3\\\\']" '.pending == 2'
    control '/approve 2 n' '.action == "deny"'
    control "/elevate-sandbox -c macos.env=[\\\\'MAC_KEY=hunter4\\\\'] '-clinux.env=[\\\"A_\\\\u004bEY=hunter6\\\"]'" '.pending == 3'
    control '/approve 3' '.action == "run"'
    execute 'printenv API_TOKEN A_KEY' '.stdout == "hunter1\nhunter6\n"'
    works cat "$TOP/log"
    prints "--env 'API_TOKEN (value not shown)' '--env=URL (value not shown)' --env MODE -c timeout=1h"
    prints "-c 'env (value not shown)'"
    prints "-c 'macos.env (value not shown)' '-clinux.env (value not shown)'"
    never_mentions hunter
}

@test "a proposal refuses the options that only a plain run has" {
    start tool
    control '/elevate-sandbox --scratch' '.error | contains("--scratch is no option of the gate")'
    control '/elevate-sandbox --cwd /' '.error | contains("--cwd is no option of the gate")'
    control '/elevate-sandbox --ro /etc' '.pending == 1'
}

@test "/reload does not lose rules that came from a pipe" {
    start tool --rules <(echo 'prefix_rule(["touch"], "forbidden")')
    control /reload '.error | contains("not a regular file")'
    execute 'touch made' '.action == "deny"'
}

@test "a proposal does not read a file from the gate's own input" {
    start tool
    control '/elevate-sandbox --env-file /dev/stdin' '.error | contains("not a regular file")'
    execute true '.exit_code == 0'
}

@test "a workspace that is replaced is followed, once no command runs in the old one" {
    start tool
    send '{"id": 1, "type": "exec", "command": "sleep 600", "concurrent": true}' .running
    mv "$WORK" "$TOP/old"
    mkdir "$WORK"
    execute 'touch early' '.error | contains("was moved or replaced")'
    send '{"type": "cancel", "target": 1}' .cancelled
    receive '.event == "exited"'
    execute 'touch first' '.exit_code == 0'
    control /reload '.action == "run"'
    execute 'touch second' '.exit_code == 0'
    [[ $(ls "$WORK") == $'first\nsecond' && -z $(ls "$TOP/old") ]]
}

@test "a command cannot widen a served gate by putting a link in the workspace's place" {
    mkdir -p parent/project
    start tool parent/project --rw parent
    execute "cd .. && mv project old && ln -s $OUTSIDE project" '.exit_code == 0'
    execute "cat $OUTSIDE/file" '(.error | contains("link")) and .stdout == null'
    control /reload '.error | contains("link")'
    for type in read edit; do
        send "{\"type\": \"$type\", \"path\": \"$OUTSIDE/file\"}" '.action == "deny"'
    done
}

@test "nor can another run" {
    start tool
    mv "$WORK" "$TOP/old" && ln -s "$OUTSIDE" "$WORK"
    execute 'cat file' '(.error | contains("symlink")) and .stdout == null'
    control /reload '.error | contains("symlink")'
    rm "$WORK" && mv "$TOP/old" "$WORK"
    execute true '.exit_code == 0'
}

@test "in a bubble, the caller may read and edit only what is the same file on the host" {
    mkdir "$HOME/moved"
    ln -s "$HOME/.bashrc" link
    echo "bind:$OUTSIDE:~/moved" >"$TOP/bubble.conf"
    works bullec --bubble "$TOP/bubble.conf" -o "$BLOB"
    start --blob "$BLOB"
    for path in new "$WORK/new"; do
        send "{\"type\": \"edit\", \"path\": \"$path\"}" '.action == "run"'
    done
    send '{"type": "read", "path": "/bin/sh"}' '.action == "run"'
    for path in "$HOME/.bashrc" link /tmp/new "$HOME/moved/file"; do
        send "{\"type\": \"edit\", \"path\": \"$path\"}" '.action == "deny" and (.reason | contains("another file"))'
    done
    for path in "$HOME" "$HOME/moved/file"; do
        send "{\"type\": \"read\", \"path\": \"$path\"}" '.action == "deny"'
    done
    for form in --hook --install; do
        exits 2 bulle gate --blob "$BLOB" $form claude-code < <(event Write '{"file_path": "~/.bashrc"}')
        says "is a bubble"
    done
}

@test "the caller may not read or edit what the private view keeps from a command" {
    needs_namespaces
    mkdir -p "$HOME/.codex/packages"
    ln -s "$WORK" "$HOME/link"
    start codex
    execute "touch $HOME/.codex/packages/new" '.exit_code == 1'
    for path in "$HOME/.codex/packages/new" /dev/shm/new; do
        send "{\"type\": \"edit\", \"path\": \"$path\"}" '.action == "deny" and (.reason | contains("private view"))'
    done
    send '{"type": "read", "path": "/dev/shm"}' '.action == "deny"'
    send '{"type": "read", "path": "~/.codex/packages"}' '.action == "run"'
    for path in "$HOME/.codex/new" "$HOME/link/new"; do
        send "{\"type\": \"edit\", \"path\": \"$path\"}" '.action == "run"'
    done
    control '/elevate-sandbox --private=false' '.pending == 1'
    control '/approve 1' '.action == "run"'
    send '{"type": "edit", "path": "~/.codex/packages/new"}' '.action == "run"'
}

@test "a command cannot act as a control request" {
    approve='{"type": "control", "line": "/approve 1"}'
    start -s read-only
    control '/elevate-sandbox danger-full-access' '.pending == 1'
    execute '/approve 1' '.exit_code == 127'
    send '{"type": "exec", "command": ["/approve", "1"]}' '.exit_code == 127'
    send '{"type": "exec", "command": ["true"], "line": "/approve 1"}' '.exit_code == 0'
    send '{"type": "exec", "type": "control", "line": "/approve 1"}' .error
    execute $'true\n'"$approve" '.exit_code == 127'
    execute "echo '$approve'" '.stdout | contains("control")'
    execute "echo '$approve' >/proc/\$PPID/fd/0" '.exit_code != 0'
    execute cat '.stdout == ""'
    execute 'touch made' '.exit_code == 1'
    control '/approve 1' '.action == "run"'
    execute 'touch made' '.exit_code == 0'
}

@test "a malformed request gets an error, and the gate carries on" {
    start tool
    for line in '{' '[]' '{}' '{"type": "dance"}' '{"type": "exec"}' '{"type": "exec", "command": []}' \
        '{"type": "exec", "command": ["touch", "made", 1]}' '{"type": "exec", "command": "touch made\u0000"}' \
        '{"type": "exec", "command": "touch made", "check": "true"}' '{"type": "edit"}' $'\xff' \
        '{"type": "exec", "command": "touch made", "chek": true}' '{"type": "network", "address": "a.test"}' \
        '{"type": "control"}' '{"type": "control", "line": "/relod"}' "$(printf '%4200000s' x)"; do
        send "$line" '.error | length > 0'
    done
    execute 'echo alive' '.stdout == "alive\n"'
    [[ ! -e made ]]
}

@test "the number of held requests is bounded" {
    for _ in {0..1024}; do echo '{"type": "rules"}'; done >requests
    works bulle gate --serve <requests
    json -s '.[1023].pending == 1024 and .[1024].error'
}

@test "the log has the question and its answer" {
    start tool -a untrusted --log "$TOP/log"
    execute 'touch made' .pending
    control '/approve 1' '.exit_code == 0'
    works jq -s . "$TOP/log"
    json 'map(.action) == ["ask", "run"] and all(.time)'
}

@test "a path may start at home, and one that would be protected cannot be made" {
    answers "deny run deny" --protect '?kept' <<<'{"type": "read", "path": "~/notes"}
        {"type": "edit", "path": "other/settings"}
        {"type": "edit", "path": "kept/settings"}'
    answers "run" --ro ~ <<<'{"type": "read", "path": "~/notes"}'
}

@test "requests that cannot be read are an error, and not their end" {
    exits 5 sh -c 'bulle gate tool --serve <.'
    says "cannot read a request: Is a directory"
    works sh -c 'bulle gate tool --serve </dev/null'
}
