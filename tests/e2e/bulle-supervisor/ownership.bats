#!/usr/bin/env bats
# Holes below directories that the supervisor cannot look into. In its user namespace it can open
# all that has its own user and group, so these need another of each.
# Needs two users.
# shellcheck disable=SC2016 # the scripts are for the sandbox's shell

load ../helpers

as_user() {
    setpriv --reuid="$USER_NAME" --regid="$(id -g "$USER_NAME")" --clear-groups "$@"
}

setup() {
    [[ -n ${TEST_USERS-} ]] || skip "needs root, to give a file to another group"
    read -r USER_NAME OTHER_NAME <<<"$TEST_USERS"
    # Only its owner can enter the directory that bats provides.
    TOP=$(realpath "$(mktemp -d)")
    export HOME=$TOP/home TMPDIR=$TOP/tmp PATH=$BUILD:$PATH
    mkdir -p "$HOME" "$TMPDIR" "$TOP/work" "$TOP/data/shut"
    echo secret >"$TOP/data/shut/key"
    chown -R "$USER_NAME:$(id -g "$OTHER_NAME")" "$TOP"
    cd "$TOP/work" || return
    as_user bulle doctor --json | jq -e .user_namespaces.available >/dev/null || skip "needs user namespaces"
}

# reopens OPTION...: a command that opens the directory, and reads the key.
reopens() {
    as_user bulle tool --ro "$TOP/data" "$@" -- sh -c 'chmod 700 "$0"; cat "$0/key"' "$TOP/data/shut"
}

@test "shutting a directory does not make the next run miss a hole in it" {
    local hole
    for hole in key 'k*'; do
        chmod 2000 "$TOP/data/shut"
        exits 5 reopens --hide "?$TOP/data/shut/$hole"
        says "$TOP/data/shut; chmod"
        [[ $(stat -c %a "$TOP/data/shut") == 2000 ]]
        never_mentions secret
        works reopens
        prints secret
        denied reopens --hide "?$TOP/data/shut/$hole"
    done
}

@test "a hole in someone else's private directory does not stop the run" {
    chown "$OTHER_NAME" "$TOP/data/shut"
    chmod 700 "$TOP/data/shut"
    denied reopens --hide "?$TOP/data/shut/key" --hide "?$TOP/data/shut/k*"
    says "cat: "
}
