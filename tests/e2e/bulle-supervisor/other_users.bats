#!/usr/bin/env bats
# Without a network namespace the proxy's port is on a loopback that other users share.
# Needs two users.
# shellcheck disable=SC2016 # for the inner shells

load ../helpers

@test "the proxy serves its own user only" {
    [[ -n ${TEST_USERS-} ]] || skip "needs root, to be two users"
    needs curl ip python3
    unshare -n true || skip "needs a network namespace"
    needs_abi 4
    read -r owner other <<<"$TEST_USERS"
    shared=$(mktemp -d "$(dirname "$BATS_RUN_TMPDIR")/shared.XXXXXX")
    mkdir "$shared"/{home,work}
    mkfifo "$shared"/work/{up,down}
    chown -R "$owner" "$shared"
    chmod 755 "$shared"
    cd "$shared/work"
    # An outer sandbox is what takes the namespaces away here.
    HOME=$shared/home TMPDIR=$shared works unshare -n bash -ec '
        as() { setpriv --reuid="$1" --regid="$(id -g "$1")" --clear-groups "${@:2}"; }
        ip link set lo up
        python3 -m http.server --bind 127.0.0.1 8080 >/dev/null 2>&1 &
        trap "kill $!" EXIT
        curl -so /dev/null --retry 50 --retry-connrefused http://127.0.0.1:8080
        as "$0" bulle tool --rox "$BUILD" -- bulle tool --allow-host 127.0.0.1:8080 -- \
            sh -c "echo \$http_proxy >up; read -r _ <down" &
        read -r proxy <up
        for user in "$0" "$1"; do
            as "$user" curl -so /dev/null -w "%{http_code} " --proxy "$proxy" http://127.0.0.1:8080 || true
        done
        echo >down
        wait $!' "$owner" "$other"
    prints_exactly "200 000 "
}
