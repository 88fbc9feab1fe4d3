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
