#!/usr/bin/env bats
# Blobs that a release compiled are enforced, linked and audited by today's programs.
# shellcheck disable=SC2016,SC2088 # the entries are bulle's to expand, and the scripts the sandbox's

load ../e2e/helpers
load upgrade

# released_blob ARGUMENT...: the release compiles $BLOB, and then today's programs replace it.
released_blob() {
    install_release
    bullec -o "$BLOB" "$@"
    upgrade
}

launch() {
    bulle-exec "$BLOB" -- "$@"
}

@test "grants, variables and the stored command" {
    echo greeting >"$HOME/readable"
    released_blob offline --rox /usr --ro '~/readable' --rw '+$CACHE/made/' --env 'PASSED_*' --env SET=literal \
        -- sh -c 'echo "$(cat "$0") $PASSED_A $SET ${DROPPED-unset}"' "$HOME/readable"
    works env PASSED_A=passed DROPPED=no bulle-exec "$BLOB"
    prints_exactly "greeting passed literal unset"
    works launch touch here "$HOME/.cache/made/new"
    denied launch tee "$HOME/readable"
    denied launch cat "$OUTSIDE/file"
}

@test "the network, on and off" {
    serve "$OUTSIDE"
    released_blob network --rox "$PROBE"
    works launch "$PROBE" send stream "$PORT"
    released_blob offline --rox "$PROBE"
    denied launch "$PROBE" send stream "$PORT"
}

@test "holes" {
    needs_namespaces
    echo text | tee kept key.pem >other
    released_blob tool --protect kept --hide '*.pem'
    works launch sh -c 'cat kept other && touch other'
    denied launch touch kept
    denied launch cat key.pem
}

@test "a bubble's view" {
    needs_namespaces
    printf '%s\n' "ro-bind:$OUTSIDE:/shown" symlink:shown/file:/link env:SET:value >"$TOP/bubble.conf"
    released_blob --bubble "$TOP/bubble.conf"
    works launch sh -c 'touch new && echo "$(cat /link) $SET" && test ! -e "$0"' "$OUTSIDE"
    prints_exactly "secret value"
    denied launch touch /shown/new
}

@test "a host list" {
    needs_namespaces
    needs curl
    serve "$OUTSIDE"
    local listed=$PORT
    serve "$OUTSIDE"
    released_blob tool --allow-host "127.0.0.1:$listed"
    works launch curl -fsS --noproxy '' "http://127.0.0.1:$listed/file"
    prints_exactly secret
    works curl -fsS "http://127.0.0.1:$PORT/file"
    exits 22 launch curl -fsS --noproxy '' "http://127.0.0.1:$PORT/file"
    says 403
}

@test "ports" {
    needs_abi 4
    serve "$OUTSIDE"
    local listed=$PORT
    serve "$OUTSIDE"
    released_blob network --rox "$PROBE" --connect-port "$listed"
    works launch "$PROBE" send stream "$listed"
    works "$PROBE" send stream "$PORT"
    denied launch "$PROBE" send stream "$PORT"
}

@test "sockets" {
    needs_abi 9
    released_blob offline --rox "$PROBE" --unix "?$OUTSIDE/listed"
    works "$PROBE" serve stream "$OUTSIDE/listed" bulle-exec "$BLOB" -- "$PROBE" send stream "$OUTSIDE/listed"
    denied "$PROBE" serve stream "$OUTSIDE/other" bulle-exec "$BLOB" -- "$PROBE" send stream "$OUTSIDE/other"
}

@test "limits" {
    released_blob tool --rox "$PROBE" --nofile 77 --fsize 4K --cpu-time 7s
    works launch sh -c 'ulimit -n; ulimit -t'
    prints_exactly $'77\n7'
    works launch "$PROBE" use-file-size 4096
    exits 1 launch "$PROBE" use-file-size 4097
    says refused
}

@test "a timeout" {
    bulle doctor --json | jq -e .timeout.available >/dev/null || skip "nothing here can end a process tree"
    released_blob tool --timeout 1m
    works launch sleep 0.5
    released_blob tool --timeout 200ms
    exits 124 launch sleep 30
}

@test "the mode read-only" {
    released_blob -s read-only
    works launch cat "$OUTSIDE/file"
    denied launch touch here
    denied launch chmod 600 "$OUTSIDE/file"
}

@test "the mode workspace-write" {
    needs_namespaces
    mkdir .git
    released_blob -s workspace-write
    works launch cp "$OUTSIDE/file" here
    denied launch touch .git/new
    denied launch touch "$OUTSIDE/new"
}

@test "the modes that grant every file" {
    released_blob -s danger-full-access
    works launch touch "$OUTSIDE/one"
    released_blob -s external-sandbox offline
    works launch touch "$OUTSIDE/two"
    denied launch "$PROBE" bind stream 0
}

@test "a portable blob links" {
    profile mine 'rox = ["which:cat"]' 'ro = ["~/*.txt"]' 'default_app = "cat"'
    released_blob mine --portable
    rm -r "$CONFIG"
    echo matched >"$HOME/later.txt"
    works bullec link "$BLOB" -o "$TOP/linked"
    works bulle-exec "$TOP/linked" -- cat "$HOME/later.txt"
    prints_exactly matched
    denied bulle-exec "$TOP/linked" -- cat "$OUTSIDE/file"
}

@test "a blob for macOS reaches sandbox-exec with its profile" {
    mkdir "$HOME/notes"
    install_release
    bullec --target macos --ro '~/notes' -o "$BLOB"
    local profile
    profile=$(bullec dump --sbpl "$BLOB")
    upgrade
    script "$TOP/sandbox-exec" '#!/bin/sh' 'printf "%s\n" "$@"'
    BULLE_TEST_SANDBOX_EXEC=$TOP/sandbox-exec works "$BUILD/testing/bulle-exec-darwin" "$BLOB" -- /bin/true
    prints "$profile"
    works bullec why "$BLOB" read "$HOME/notes"
    exits 1 bullec why "$BLOB" write "$HOME/notes"
}

audit_statuses() {
    local file question
    for file in "$TOP"/blobs/*; do
        bullec dump "$file" >/dev/null
        bullec diff "$file" "$file" >/dev/null
        for question in "check $file" "diff $TOP/blobs/empty $file" "diff $file $TOP/blobs/empty" \
            "why $file "{"read $HOME/.ssh/id_ed25519","write $WORK/kept","exec $HOME/tools/hello"} \
            "why $file "{"connect a.one.test:443","connect $OUTSIDE/socket","env GH_TOKEN","syscall mount"}; do
            # shellcheck disable=SC2086 # several words
            bullec $question >/dev/null 2>&1 && echo "0 $question" || echo "$? $question"
        done
    done
}

@test "dump, why, diff and check give the release's answers about every kind of blob" {
    make_policy_files
    install_release
    each_policy compile_policy
    same_in_both audit_statuses
    for question in why diff; do
        grep -q "^0 $question" "$TOP/today"
        grep -q "^1 $question" "$TOP/today"
    done
}
