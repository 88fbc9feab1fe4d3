# shellcheck shell=bash disable=SC2016,SC2088 # the entries are bulle's to expand
# Each test installs a release, whose programs are in $RELEASED, and then upgrades to today's.
# Both are installed in the same directory, since bulle looks at where it is installed: it warns of a
# policy that can write there, and names the place in what it prints.

install_programs() {
    rm -rf "${TOP:?}/bin"
    mkdir "$TOP/bin"
    find "$1" -maxdepth 1 -type f -name 'bulle*' -exec cp -t "$TOP/bin" {} +
    PATH=$TOP/bin:/usr/bin:/bin
}

install_release() {
    install_programs "${RELEASED:?use tests/compat/run}"
}

upgrade() {
    install_programs "$BUILD"
}

# record_both FUNCTION: runs it with the release and then with today's programs, each time on the
# same files, and leaves what it printed in $TOP/released and $TOP/today.
record_both() {
    mkdir "$TOP/before"
    cp -a "$WORK" "$HOME" "$OUTSIDE" "$TOP/before"
    install_release
    record "$1" >"$TOP/released"
    cd "$TOP" || return
    rm -rf "$WORK" "$HOME" "$OUTSIDE"
    mv "$TOP"/before/* "$TOP"
    cd "$WORK" || return
    upgrade
    record "$1" >"$TOP/today"
    [[ -s $TOP/released ]]
}

# Bats traces every command through a DEBUG trap, which makes long loops several times slower.
record() (
    trap - DEBUG
    "$1" </dev/null
)

same_in_both() {
    record_both "$1"
    diff -u "$TOP/released" "$TOP/today"
}

# Today's programs may print more lines than the release, and in another order.
no_line_is_lost() {
    record_both "$1"
    ! grep -vxFf "$TOP/today" "$TOP/released" | sed 's/^/lost: /' | grep .
}

# What the policies of each_policy name.
make_policy_files() {
    mkdir -p "$HOME"/{notes,.ssh} "$CONFIG" kept .git/hooks
    touch "$HOME"/notes/{a,b}.txt "$HOME/.ssh/id_ed25519" key.pem .env
    script "$HOME/tools/hello" '#!/bin/sh' 'echo hello'
    python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).bind(sys.argv[1])' "$OUTSIDE/socket"
    printf '%s\n' "ro-bind:$OUTSIDE:/shown" 'bind-try:~/notes:~/notes' symlink:shown/file:/link \
        env:SET:value path-prepend:/first >"$TOP/bubble.conf"
    profile mine 'inherits = ["offline"]' 'default_app = "cat -n"' 'rox = ["which:cat"]' \
        'ro = ["~/notes/*.txt", "?/absent"]' 'rw = ["+$CACHE/mine/", "$TMP"]' 'env = ["MINE_*", "AT=$HOME/x"]' \
        '[macos]' 'mach_lookup = ["one.test"]'
}

# each_policy FUNCTION: calls it with a name and the arguments of each. Between them they have every
# section of a blob, and every mode.
each_policy() {
    "$1" empty
    "$1" profile mine
    "$1" rights --ro '~/.ssh' --rox '~/tools' --rw "$OUTSIDE/file" --rwx '+built/' --no-workspace
    "$1" workspace offline "$OUTSIDE"
    "$1" command offline -- "$HOME/tools/hello" 'two words'
    "$1" environment --env 'A_*' --env GH_TOKEN --env B=1 --env-all-except C,D
    "$1" holes --protect kept --hide '?*.pem'
    "$1" view --bubble "$TOP/bubble.conf"
    "$1" hosts network --allow-host '*.one.test:443' --allow-host two.test
    "$1" loopback loopback
    "$1" ports network --connect-port 80,443 --bind-port 8080
    "$1" sockets offline --unix "$OUTSIDE/socket"
    "$1" limits --timeout 1m --memory 64M --cpu 150% --nproc 9 --nofile 77 --fsize 4K --cpu-time 7s
    "$1" strict-limits --nofile 77 --strict-limits
    "$1" read-only -s read-only
    "$1" workspace-write -s workspace-write --add-dir "$OUTSIDE"
    "$1" git-writes -s workspace-write --allow-git-writes
    "$1" full-access -s danger-full-access
    "$1" external -s external-sandbox
    "$1" arm64 mine --target linux-aarch64
    "$1" macos mine --target macos --protect kept --nofile 77
    "$1" portable mine --portable
}

# compile_policy NAME ARGUMENT...: into $TOP/blobs/NAME.
compile_policy() {
    mkdir -p "$TOP/blobs"
    bullec -o "$TOP/blobs/$1" "${@:2}"
}

# show_policy OPTION NAME ARGUMENT...: only bullec has --portable.
show_policy() {
    [[ $2 == portable ]] || bulle show ${1:+"$1"} "${@:3}"
}
