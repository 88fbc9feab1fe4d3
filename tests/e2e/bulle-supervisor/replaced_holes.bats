#!/usr/bin/env bats
# A hole whose file is replaced from outside during the run is cut again, or the run ends.
# shellcheck disable=SC2016,SC2154 # the sandboxed shell expands these; bats sets stderr

load ../helpers

# meanwhile OUTSIDE-SCRIPT INSIDE-TEST POLICY...: the command waits for the script to run outside,
# and then for its test to fail, as it did at first. It exits 9 if that never happens.
meanwhile() {
    needs_namespaces
    rm -f ready go && mkfifo ready go
    { read -r _ <ready && sh -c "$1"; echo 1<>go; } 3>&- &
    run --separate-stderr bulle "${@:3}" -- sh -c 'opens() { eval "$0"; } 2>/dev/null >/dev/null
        opens && exit 8; exec 4<>go; echo >ready; read -r _ <&4
        for _ in $(seq 500); do opens || exit 0; sleep 0.02; done; exit 9' "$2"
    wait $!
}

@test "a hidden file is hidden again, however it was saved" {
    local save policy
    for policy in tool,guard claude,guard; do
        for save in 'sed -i s/1/2/ apps/.env' 'mv apps/.env apps/old; echo KEY=2 >apps/.env' \
            'rm apps/.env; sleep 0.2; echo KEY=2 >apps/.env'; do
            script apps/.env KEY=1
            meanwhile "$save" 'cat apps/.env' $policy
            contains "$status" 0
            says "$WORK/apps/.env was replaced during the run"
            [[ $(<apps/.env) == KEY=2 ]]
        done
    done
}

@test "git's settings are protected again, each time" {
    needs git
    repository
    meanwhile 'git branch -q --track a; sleep 0.2; git branch -q --track b' 'touch .git/config' git,guard
    contains "$status" 0
    says "protected again"
    [[ $(git config branch.b.remote) == . ]]
}

@test "a required hole and a directory are watched too" {
    mkdir kept
    meanwhile 'rmdir kept; mkdir kept' 'touch kept' tool --protect kept
    contains "$status" 0
    says "$WORK/kept was replaced"
}

@test "other changes beside a hole say nothing" {
    echo KEY=1 >.env
    meanwhile 'touch other; echo KEY=2 >.env' 'cat .env' tool,guard
    contains "$status" 0
    says_nothing
}

@test "one that cannot be cut again ends the run" {
    local save
    for save in 'rm -r apps; mkdir apps; echo KEY=2 >apps/.env' 'ln -sf ../other apps/.env'; do
        script apps/.env KEY=1
        echo KEY=2 >other
        meanwhile "$save" 'cat apps/.env' tool,guard
        contains "$status" 5
        says "the command was ended, because $WORK/apps/.env was replaced"
    done
}
