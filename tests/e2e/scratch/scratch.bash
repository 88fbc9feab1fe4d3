# shellcheck shell=bash disable=SC2034,SC2154 # the tests use these, and bats sets stderr
# For scratch workspaces, through the real git. $WORK is the origin.

store() {
    echo "$HOME/.local/state/bulle/scratch"
}

# in_scratch SCRIPT [OPTION...]: the script succeeds in a new scratch. Sets $CLONE and $ID if it is kept.
in_scratch() {
    works bulle scratch git "${@:2}" -- sh -ec "$1"
    find_clone
}

find_clone() {
    CLONE=$(sed -n 's/.* is kept in //p' <<<"$stderr")
    ID=$(basename "$(dirname "$CLONE")")
}

scratches() {
    [[ $(find "$(store)" -mindepth 1 -maxdepth 1 2>/dev/null | wc -l) == "$1" ]]
}

# Every name and byte of the origin, its .git included.
origin_state() {
    (cd "$WORK" && find . | sort && find . -type f -exec cksum {} + | sort)
}

# The names, kinds, modes and bytes of the origin's files, with what git has staged and its HEAD.
work_state() {
    (
        cd "$WORK" || exit
        find . -mindepth 1 -name .git -prune -o -printf '%p %y %m %l\n' | sort
        find . -name .git -prune -o -type f -exec cksum {} + | sort
        [[ ! -e .git ]] || { git ls-files --stage && git show-ref --head; } || true
    )
}

needs_tracing() {
    needs strace
    strace -o /dev/null true || skip "cannot trace"
}

# tampered FAULT ARGUMENT...: bulle scratch, with a fault as strace's inject= takes it.
tampered() {
    strace -o /dev/null -e "trace=${1%%:*}" -e "inject=$1" bulle scratch "${@:2}"
}

# killed_at CALL NUMBER ARGUMENT...: bulle scratch is killed as it enters that call.
killed_at() {
    exits 137 tampered "$1:signal=KILL:when=$2" "${@:3}"
}
