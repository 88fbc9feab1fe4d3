#!/usr/bin/env bats
# What bulle doctor says agrees with what the machine then does.

load ../helpers

@test "doctor gives the kernel's ABI, and a line for each mechanism" {
    works bulle doctor
    says_nothing
    prints "yes  ABI $("$PROBE" abi)"
    for title in seccomp "user namespaces" "cgroup delegation" timeouts "open on every kernel:"; do
        prints $'\n'"$title"
    done
}

@test "in JSON, each mechanism has either a detail or a problem" {
    works bulle doctor --json
    json ".usable and .landlock_abi == $("$PROBE" abi) and (.open_on_every_kernel | length > 0)"
    json '[.landlock, .seccomp, .stub, .supervisor, .user_namespaces, .cgroup, .timeout] |
        all(.available == (.detail != null) and .available == (.problem == null))'
}

@test "doctor agrees with a run" {
    local namespaces=true cgroup=true
    unshare -Urm true || namespaces=false
    bulle --memory 1G --cpu 100% --nproc 64 --strict-limits -- true || cgroup=false
    works bulle doctor --json
    json ".user_namespaces.available == $namespaces and .cgroup.available == $cgroup"
    json ".timeout.detail == $(bulle show --json --timeout 1s | jq '.limits[0].mechanism')"
}

@test "an ignored SIGCHLD does not change the answers" {
    works env --ignore-signal=CHLD bulle doctor
    prints_exactly "$(bulle doctor)"
    export BULLE_TEST_ABI=2
    works env --ignore-signal=CHLD "$BUILD/testing/bulle" show --timeout 1s
    prints_exactly "$("$BUILD/testing/bulle" show --timeout 1s)"
}

@test "on an older kernel, each gap comes with the version that closes it" {
    BULLE_TEST_ABI=2 works "$BUILD/testing/bulle" doctor
    prints "signals to processes outside the sandbox (closed by Linux 6.12)"
    never_mentions subreaper
}

@test "without Landlock, doctor exits 3" {
    BULLE_TEST_ABI=0 exits 3 "$BUILD/testing/bulle" doctor --json
    json '(.usable | not) and .landlock_abi == 0 and (.landlock.problem | length > 0)'
}

@test "a missing supervisor rules out timeouts, and a missing stub everything" {
    mkdir "$TOP/alone"
    cp "$BUILD"/{bulle,bulle-exec} "$TOP/alone"
    works "$TOP/alone/bulle" doctor --json
    json '.usable and ([.supervisor, .timeout, .cgroup] | all(.available | not))'
    json '.supervisor.problem | contains("install it")'
    rm "$TOP/alone/bulle-exec"
    exits 3 "$TOP/alone/bulle" doctor
}

@test "doctor takes no arguments" {
    exits 2 bulle doctor tool
    exits 2 bulle doctor --memory 1G
}

@test "the command inherits an ignored SIGCHLD, though bulle itself needs that signal" {
    local report=(grep ^SigIgn /proc/self/status) expected
    expected=$(env --ignore-signal=CHLD "${report[@]}")
    works env --ignore-signal=CHLD bulle tool -- "${report[@]}"
    prints_exactly "$expected"
    works env --ignore-signal=CHLD bulle trace tool -- "${report[@]}"
    prints_exactly "$expected"
}
