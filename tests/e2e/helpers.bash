# shellcheck shell=bash disable=SC2034,SC2154 # shared with bats and the tests
# Every test starts in an empty workspace, $WORK, with its own home and temporary directory.
# $OUTSIDE holds a file and has no grant. The programs under test are first on PATH.

bats_require_minimum_version 1.5.0

setup() {
    # Bats notes every line that runs, so that it can name the one that failed. That takes longer
    # than most commands do, so let it note only the test file's lines.
    trap '[[ $BASH_SOURCE != "$BATS_TEST_SOURCE" ]] || bats_debug_trap "$BASH_SOURCE"' DEBUG
    TOP=$(realpath "$BATS_TEST_TMPDIR")
    WORK=$TOP/work OUTSIDE=$TOP/outside CONFIG=$TOP/home/.config/bulle BLOB=$TOP/policy.blob
    TESTDATA=$SOURCE/testdata
    export HOME=$TOP/home TMPDIR=$TOP/tmp PATH=$BUILD:$PATH BLOB TESTDATA
    export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com
    export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com
    mkdir -p "$WORK" "$OUTSIDE" "$HOME" "$TMPDIR"
    echo secret >"$OUTSIDE/file"
    cd "$WORK" || return
}

teardown() {
    if [[ -f $TOP/started ]]; then
        xargs kill <"$TOP/started" 2>/dev/null || true
    fi
}

needs() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

needs_abi() {
    (($("$PROBE" abi) >= $1 && ${BULLE_TEST_ABI:-$1} >= $1)) || skip "needs Landlock ABI $1"
}

needs_namespaces() {
    bulle doctor --json | jq -e .user_namespaces.available >/dev/null || skip "needs user namespaces"
}

# Debian 12's jq takes eight times as long to start.
jq() {
    gojq "$@"
}

# COMMAND...: sets $status, $output, $lines and $stderr, like bats's run, which is slower.
run_apart() {
    local - errors=$BATS_TEST_TMPDIR/stderr-$BASHPID-$((++RUNS))
    set +T
    output=$("$@" 2>"$errors") && status=0 || status=$?
    IFS=$'\n' read -d '' -ra lines <<<"$output" || true
    read -d '' -r stderr <"$errors" || true
}

# exits STATUS COMMAND...: leaves $output and $stderr apart.
exits() {
    run_apart "${@:2}"
    [[ $status == "$1" ]] && return
    printf 'exit %s, not %s\nstdout: %s\nstderr: %s\n' "$status" "$1" "$output" "$stderr"
    return 1
}

works() {
    exits 0 "$@"
}

# The last standard error, less bulle's own messages and the excerpts and hints below them.
command_stderr() {
    sed -E '/^(bulle[a-z-]*|.*:[0-9]+:[0-9]+: (error|warning)): /d; /^ {6}|^ *[0-9]+ \| /d' <<<"$stderr"
}

# The last run ended as bulle does when it cannot start the command, or see it to its end. Status 2
# is also that of sh, ls and make, and 126 that of a shell in the sandbox that may not run a program.
launch_failed() {
    case $status in
    3 | 4 | 5 | 77 | 124 | 127) ;;
    126) [[ $stderr =~ bulle[a-z-]*[^\ ]?:\ (cannot\ run|Permission\ denied) ]] ;;
    *) [[ $stderr == *"bulle: error: "* ]] ;;
    esac
}

# The command started, and the kernel refused it something. A launch that fails can say "Permission
# denied" too, so the words must be the command's own.
denied() {
    run_apart "$@"
    ((status != 0)) && ! launch_failed &&
        [[ $(command_stderr) =~ Permission\ denied|not\ permitted|Read-only ]] && return
    printf 'not denied: exit %s\nstdout: %s\nstderr: %s\n' "$status" "$output" "$stderr"
    return 1
}

# The command started, and did not find its file, as in a private view that leaves it out.
missing() {
    run_apart "$@"
    ((status != 0)) && ! launch_failed && [[ $(command_stderr) == *"No such file"* ]] && return
    printf 'not missing: exit %s\nstdout: %s\nstderr: %s\n' "$status" "$output" "$stderr"
    return 1
}

# Whichever a preferred view gives on this machine.
out_of_reach() {
    denied "$@" >/dev/null || missing "$@"
}

# in_background COMMAND...: it is ended with the test. It must print a line once it is ready.
in_background() {
    mkfifo "$TOP/ready"
    "$@" >"$TOP/ready" 3>&- &
    echo $! >>"$TOP/started"
    read -r _ <"$TOP/ready"
    rm "$TOP/ready"
}

# eventually COMMAND...
eventually() {
    local tries
    for ((tries = 0; tries < 400; tries++)); do
        "$@" && return
        sleep 0.05
    done
    "$@"
}

contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'no "%s" in:\n%s\n' "$2" "$1"
    return 1
}

prints() {
    contains "$output" "$1"
}

prints_exactly() {
    diff <(printf '%s\n' "$1") <(printf '%s\n' "$output")
}

# On standard error.
says() {
    contains "$stderr" "$1"
}

says_nothing() {
    [[ -z $stderr ]] || contains "" "$stderr"
}

never_mentions() {
    [[ $output$stderr != *"$1"* ]] && return
    printf '"%s" is in:\n%s\n' "$1" "$output$stderr"
    return 1
}

# json FILTER: the last output satisfies a jq filter.
json() {
    jq -e "$@" <<<"$output" >/dev/null || contains "$output" "a match for $*"
}

# profile NAME LINE...
profile() {
    mkdir -p "$CONFIG/profiles"
    printf '%s\n' "${@:2}" >"$CONFIG/profiles/$1.toml"
}

config() {
    mkdir -p "$CONFIG"
    printf '%s\n' "$@" >"$CONFIG/config.toml"
}

# script PATH LINE...
script() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${@:2}" >"$1"
    chmod +x "$1"
}

repository() {
    git init -q -b main "${1:-.}"
    echo first >"${1:-.}/tracked"
    git -C "${1:-.}" add tracked
    git -C "${1:-.}" commit -qm first
}

# Serves a directory on loopback until the test ends, and sets $PORT.
serve() {
    local banner
    mkfifo "$TOP/banner"
    python3 -u -m http.server --bind 127.0.0.1 --directory "$1" 0 >"$TOP/banner" 2>/dev/null 3>&- &
    echo $! >>"$TOP/started"
    read -r banner <"$TOP/banner"
    rm "$TOP/banner"
    PORT=${banner#*port }
    export PORT=${PORT%% *}
}

# on_terminal STEP... -- COMMAND...: see terminal.py.
on_terminal() {
    python3 "$SOURCE/tests/tools/terminal.py" "$@"
}

# edit_blob FILE PYTHON: see edit_blob.py.
edit_blob() {
    python3 "$SOURCE/tests/tools/edit_blob.py" "$@"
}
