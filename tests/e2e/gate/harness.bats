#!/usr/bin/env bats
# What a harness needs of bulle gate --serve: concurrent commands, their input and output, their end.
# shellcheck disable=SC2016 # the scripts are data

load ../helpers
load gate

@test "concurrent commands end in their own order, and other requests are answered meanwhile" {
    mkfifo go
    start tool
    send '{"id": 1, "type": "exec", "command": "cat go", "concurrent": true}' '.running and .action == "run"'
    send '{"id": 1, "type": "exec", "command": "true", "concurrent": true}' '.error | contains("\"id\"")'
    send '{"type": "exec", "command": "true", "concurrent": true}' '.error | contains("\"id\"")'
    send '{"id": 2, "type": "exec", "command": "exit 3", "concurrent": true}' .running
    receive '.event == "exited" and .id == 2 and .exit_code == 3'
    send '{"id": 3, "type": "read", "path": "go"}' '.id == 3 and .action == "run"'
    echo late >go
    receive '.event == "exited" and .id == 1 and .stdout == "late\n" and .schema == 1'
}

@test "a request that does not opt in holds up those after it" {
    works bulle gate --serve tool <<'END'
{"id": 1, "type": "exec", "command": "sleep 0.2; touch first"}
{"id": 2, "type": "exec", "command": "ls"}
END
    json -s 'map(.id) == [1, 2] and .[1].stdout == "first\n"'
}

@test "a command that was approved runs as its request asked" {
    start tool -a untrusted
    send '{"id": "a", "type": "exec", "command": "tee out", "stdin": "in", "concurrent": true}' '.pending == 1'
    control '/approve 1' '.running and .request_id == "a"'
    receive '.event == "exited" and .id == "a" and .stdout == "in"'
}

@test "input and output keep every byte" {
    head -c 1000000 /dev/urandom >bytes
    base64 -w 0 bytes | jq -cR '{type: "exec", command: ["cat"], encoding: "base64", stdin: .}' >request
    bulle gate --serve tool <request | jq -r .stdout | base64 -d | cmp - bytes
    jq -c '. + {id: 1, stream: true}' request | bulle gate --serve tool >events
    jq -r 'select(.event == "output") | .data' events | base64 -d | cmp - bytes
    works bulle gate --serve tool < <(jq -c '.command = ["true"], .stdin = "?", .encoding = "hex"' request)
    json -s '.[0].exit_code == 0 and (.[1].error | contains("base64")) and (.[2].error | contains("encoding"))'
}

@test "streamed output comes while the command runs, in whole characters" {
    mkfifo go
    start tool
    send '{"id": 1, "type": "exec", "command": "printf \"a\\303\"; cat go; echo b >&2", "stream": true}' .running
    receive '.event == "output" and .stream == "stdout" and .data == "a"'
    printf '\251' >go
    receive '.data == "é"'
    receive '.stream == "stderr" and .data == "b\n"'
    receive '.event == "exited" and .exit_code == 0 and .stdout == null'
}

@test "a timeout or a cancel request ends the command and its children" {
    start tool
    send '{"type": "exec", "command": "flock one sleep 600 & wait", "timeout_ms": 500}' \
        '.timed_out and .exit_code == 124'
    [[ -e one ]]
    eventually flock -n one true
    for _ in {1..4}; do
        send '{"type": "exec", "command": "sleep 600", "timeout_ms": 10}' '.stderr | test("timed out")'
    done
    send '{"id": 1, "type": "exec", "command": "timeout 600 sleep 600 & echo $! >two; setsid sleep 600 & echo $! >three; sleep 0.1; echo; wait", "stream": true}' .running
    receive '.event == "output"'
    send '{"type": "cancel", "target": 2}' '.cancelled == false'
    run ! is_gone two
    send '{"type": "cancel", "target": 1}' .cancelled
    receive '.event == "exited" and .cancelled and .signal == 9'
    eventually is_gone two
    eventually is_gone three
    send '{"id": 1, "type": "exec", "command": "sleep 600 & echo $! >four", "concurrent": true}' .running
    receive '.event == "exited" and .exit_code == 0'
    run ! is_gone four
}

@test "no command outlives the gate, however it ends" {
    for signal in TERM KILL; do
        start tool
        execute 'setsid -f sh -c "echo \$\$ >daemon; exec sleep 600" >/dev/null 2>&1' '.exit_code == 0'
        echo '{"type": "exec", "command": "trap : TERM HUP; echo $$ >command; while :; do sleep 1; done"}' >&"$REQUESTS"
        eventually test -s command -a -s daemon
        run ! is_gone daemon
        kill -"$signal" "$GATE"
        eventually is_gone command
        eventually is_gone daemon
        rm command daemon "$TOP/requests" "$TOP/replies"
    done
}

@test "an oversized path or request gets an error under a memory cap, and the gate carries on" {
    {
        printf '{"type": "read", "path": "%s"}\n' "$(printf 'a/%.0s' {1..40000})"
        head -c 80000000 /dev/zero | tr '\0' x
        printf '\n{"type": "exec", "command": "true", "id": [%s0]}\n' "$(yes '{},' | head -n 1300000 | tr -d '\n')"
        echo '{"type": "read", "path": "file"}'
    } >requests
    works sh -c 'ulimit -v 64000; exec bulle gate --serve tool <requests'
    json -s 'map(.error // .action) | (.[0] | contains("4096")) and (.[1] | contains("4 MiB")) and
        (.[2] | contains("memory")) and .[3] == "run"'
}

@test "replies are whole when its input and output do not block" {
    works python3 - <<'END'
import json, os, subprocess, time
(their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
os.set_blocking(their_input, False)
os.set_blocking(their_output, False)
gate = subprocess.Popen(["bulle", "gate", "--serve", "tool"], stdin=their_input, stdout=their_output)
os.close(their_output)
for part in b'{"type": "exec", ', b'"command": "seq 200000"}\n':
    time.sleep(0.2)
    os.write(requests, part)
os.close(requests)
time.sleep(0.2)
print(json.load(open(replies))["stdout"].split()[-1], gate.wait())
END
    prints_exactly "200000 0"
}

@test "a sandbox that could not start is an error, and a missing program is the command's failure" {
    mkdir "$OUTSIDE/granted"
    start tool --ro "$OUTSIDE/granted"
    execute 'exit 4' '.action == "run" and .exit_code == 4'
    send '{"type": "exec", "command": ["no-such-program"]}' '.action == "run" and .exit_code == 127'
    send '{"type": "exec", "command": "true", "cwd": "missing"}' '.error and .action == null and .exit_code == null'
    start_over() { rm "$TOP/requests" "$TOP/replies" && start "$@"; }
    start_over tool --ro "$OUTSIDE/granted"
    send '{"type": "read", "path": "file"}' .action
    rmdir "$OUTSIDE/granted"
    execute true '(.error | contains("could not start")) and .action == null and .exit_code == null'
}

@test "a blob drives the gate, and the log has its digest and each exit status" {
    bullec tool --ro "$OUTSIDE" -o "$BLOB"
    digest=$(sha256sum <"$BLOB" | cut -d ' ' -f 1)
    rules 'prefix_rule(["rm"], "forbidden")'
    start --blob "$BLOB" --log "$TOP/log"
    execute "cat $OUTSIDE/file" '.stdout == "secret\n"'
    execute "tee $OUTSIDE/file" '.exit_code == 1'
    execute 'rm x' '.action == "deny"'
    send "{\"type\": \"edit\", \"path\": \"$OUTSIDE/file\"}" '.action == "deny"'
    control /elevate-sandbox .error
    exits 7 unattended bulle gate --blob "$BLOB" --log "$TOP/log" -- sh -c 'exit 7'
    works cat "$TOP/log"
    json -s "map(.exit_code) == [0, 1, null, null, 7] and all(.digest == \"$digest\")"
    exits 2 bulle gate --blob "$BLOB" --rw "$OUTSIDE" --serve </dev/null
    says "--rw"
}

@test "a client that stops reading is an error only if it misses a reply" {
    start tool
    execute true '.exit_code == 0'
    exec {REPLIES}<&-
    sleep 0.1
    exec {REQUESTS}>&-
    wait "$GATE"
    exits 5 sh -c 'echo {} | bulle gate --serve tool >/dev/full'
}

@test "beside a blob, the approval settings are those of the blob's workspace" {
    profile careful 'approval_mode = "plan"'
    config "[workspace.\"$OUTSIDE\"]" 'profile = "careful"'
    works bullec tool -o "$BLOB"
    works bullec tool "$OUTSIDE" -o "$TOP/stored.blob"
    exits 77 unattended bulle gate --blob "$BLOB" -C "$OUTSIDE" -- touch made
    exits 77 unattended bulle gate --blob "$TOP/stored.blob" -- touch made
    cd "$OUTSIDE"
    works unattended bulle gate --blob "$BLOB" -C "$WORK" -- touch made
    [[ -e $WORK/made && ! -e $OUTSIDE/made ]]
}

@test "a portable blob drives the gate only for the role that it is signed for" {
    needs ssh-keygen
    ssh-keygen -q -t ed25519 -N '' -f "$TOP/key"
    echo "ci $(<"$TOP/key.pub")" >"$TOP/signers"
    bullec tool --no-workspace --portable -o "$BLOB"
    bullec sign --key "$TOP/key" --role agent "$BLOB"
    echo '{"type": "exec", "command": "echo ran"}' >request
    works bulle gate --blob "$BLOB" --signers "$TOP/signers" --role agent --serve <request
    json '.stdout == "ran\n"'
    exits 4 bulle gate --blob "$BLOB" --signers "$TOP/signers" --role admin --serve <request
    [[ -z $output ]]
    rewrite "echo ran; cat $OUTSIDE/file" --blob "$BLOB" --signers "$TOP/signers" --role agent
    denied bash -c "$REWRITTEN"
    prints_exactly ran
}

@test "a parameter's paths are given at the start, and only they may be read" {
    mkdir "$OUTSIDE/given"
    start tool --param "job=ro:$OUTSIDE" --with "job=$OUTSIDE/given"
    send "{\"type\": \"read\", \"path\": \"$OUTSIDE/given\"}" '.action == "run"'
    send "{\"type\": \"read\", \"path\": \"$OUTSIDE/file\"}" '.action == "deny"'
    control "/elevate-sandbox --with job=$OUTSIDE" '.error | contains("when the gate starts")'
}
