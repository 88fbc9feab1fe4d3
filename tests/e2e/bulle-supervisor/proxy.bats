#!/usr/bin/env bats
# --allow-host: real clients through the proxy, and the audit of it.
# shellcheck disable=SC2016 # for the sandboxed shell

load ../helpers
load ../island

# fetch HOSTS URL [CURL-OPTION...]
fetch() {
    on_island bulle tool --allow-host "$1" -- curl -fsS "${@:2}"
}

client() {
    cp "$SOURCE/tests/tools/proxy_client.py" .
    works on_island bulle tool --allow-host one.test -- python3 proxy_client.py "$1"
}

# Leaves a command running, and sets $FRONT and $PROXY.
start_run() {
    unshare -Un true || skip "needs user namespaces"
    mkfifo up down
    bulle tool --allow-host one.test -- sh -c 'echo >up; read -r line <down' 3>&- &
    FRONT=$!
    echo "$FRONT" >>"$TOP/started"
    read -r <up
    until PROXY=$(pgrep -P "$FRONT" -x bulle-proxy) && grep -q '^Seccomp:.2' "/proc/$PROXY/status" &&
        grep -q '^NoNewPrivs:.1' "/proc/$PROXY/status"; do sleep 0.02; done
}

has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

@test "curl reaches a listed host by HTTP and HTTPS, and a refusal names the host and the flag" {
    use_tls
    make_island
    for url in http://one.test/file https://one.test/file http://ONE.test.:81/file; do
        works fetch one.test "$url" --cacert cert.pem
        prints_exactly secret
    done
    run ! fetch many.test https://one.test/file
    prints "denied: connect one.test:443: add --allow-host one.test:443"
    works on_island bulle tool --allow-host many.test -- curl -sS http://one.test/file
    prints "add --allow-host one.test:80"
}

@test "a wildcard matches subdomains only, and a port only itself" {
    make_island
    works fetch '*.many.test:81' http://a.many.test:81/file
    for target in a.many.test:80 many.test:81 toomany.test:81 203.0.113.7:81; do
        exits 22 fetch '*.many.test:81' "http://$target/file"
        says "add --allow-host $target"
    done
}

@test "only a listed name is looked up, and nothing goes around the proxy" {
    make_island
    exits 22 fetch one.test http://a.dns.test/file
    exits 6 fetch one.test http://a.dns.test/file --noproxy '*'
    exits 7 fetch a.dns.test http://203.0.113.7/file --noproxy '*'
    [[ ! -e $OUTSIDE/asked && ! -e $OUTSIDE/contacted ]]
    works fetch a.dns.test http://a.dns.test/file
    [[ -s $OUTSIDE/asked ]]
    for url in http://missing.test http://one.test:82; do
        exits 22 fetch missing.test,one.test $url
        says 502
    done
}

@test "a private address is not contacted unless it is listed itself" {
    make_island
    exits 22 fetch private.test http://private.test/file
    says "private address: add --allow-host 10.0.0.7:80"
    exits 22 fetch private.test,10.0.0.7:81 http://private.test/file
    exits 22 fetch local.test http://local.test/file
    says "add --allow-host 127.0.0.1:80"
    [[ ! -e $OUTSIDE/contacted ]]
    works fetch both.test http://both.test/file
    works fetch private.test,10.0.0.7:80 http://private.test/file
    works fetch localhost http://localhost/file
    [[ $(xargs <"$OUTSIDE/contacted") == "203.0.113.7 10.0.0.7 127.0.0.1" ]]
}

@test "nor is a link-local one" {
    make_island
    exits 22 fetch link.test http://link.test/file
    says "private address: add --allow-host 169.254.7.7:80"
    [[ ! -e $OUTSIDE/contacted ]]
    works fetch link.test,169.254.7.7 http://link.test/file
}

@test "IPv6 servers are reached by name and by address, under the same rules" {
    [[ -e /proc/net/if_inet6 ]] || skip "needs IPv6"
    make_island
    exits 22 fetch private-six.test http://private-six.test:86/file
    says "private address: add --allow-host [fd00::7]:86"
    exits 22 fetch six.test 'http://[2001:db8::7]:86/file'
    [[ ! -e $OUTSIDE/contacted ]]
    works fetch six.test http://six.test:86/file
    prints_exactly secret
    works fetch '[2001:db8:0::7]:86' 'http://[2001:db8::7]:86/file' --proxytunnel
    works fetch 'private-six.test,[fd00::7]' http://private-six.test:86/file
}

@test "loopback bypasses the proxy unless the host's is listed with no port" {
    unshare -Un true || skip "needs user namespaces"
    for host in one.test 127.one.test '*.localhost' 127.0.0.1:5432; do
        works bulle tool --allow-host "$host" -- printenv no_proxy
        prints 127.0.0.1
    done
    for host in 127.0.0.2 '[0::1]'; do
        works bulle tool --allow-host "$host" -- printenv no_proxy
        prints_exactly ""
    done
}

@test "git clones through the proxy" {
    use_tls
    make_island
    repository "$TOP/project"
    git clone -q --bare "$TOP/project" "$OUTSIDE/project.git"
    git -C "$OUTSIDE/project.git" update-server-info
    clone=(git -c http.sslCAInfo=cert.pem clone https://one.test/project.git)
    run ! on_island bulle git,network --allow-host many.test -- "${clone[@]}"
    prints "add --allow-host one.test:443"
    works on_island bulle git,network --allow-host one.test -- "${clone[@]}"
    [[ $(<project/tracked) == first ]]
}

@test "npm installs through the proxy" {
    needs npm
    use_tls
    make_island
    mkdir "$TOP/package"
    echo '{"name": "tiny", "version": "1.0.0"}' >"$TOP/package/package.json"
    tar -czf "$OUTSIDE/tiny.tgz" -C "$TOP" package
    jq '{name, versions: {"1.0.0": (.dist.tarball = "https://one.test/tiny.tgz")}}' "$TOP/package/package.json" >"$OUTSIDE/tiny"
    echo '{}' >package.json
    install=(npm install --no-audit --no-update-notifier --fetch-retries 0 --cafile cert.pem --registry https://one.test tiny)
    run ! on_island bulle node --allow-host many.test -- "${install[@]}"
    prints "add --allow-host one.test:443"
    works on_island bulle node --allow-host one.test -- "${install[@]}"
    [[ -f node_modules/tiny/package.json ]]
}

@test "pip downloads through the proxy" {
    use_tls
    make_island
    python3 -m venv venv || skip "python3 cannot make a virtual environment"
    mkdir -p "$TOP/tiny-1.dist-info" "$OUTSIDE/tiny"
    printf '%s\n' 'Metadata-Version: 2.1' 'Name: tiny' 'Version: 1' >"$TOP/tiny-1.dist-info/METADATA"
    echo 'Wheel-Version: 1.0' >"$TOP/tiny-1.dist-info/WHEEL"
    python3 -m zipfile -c "$OUTSIDE/tiny/tiny-1-py3-none-any.whl" "$TOP/tiny-1.dist-info"
    download=(venv/bin/python -m pip download --disable-pip-version-check --retries 0 --cert cert.pem -i https://one.test tiny)
    run ! on_island bulle python --allow-host many.test -- "${download[@]}"
    prints "add --allow-host one.test:443"
    works on_island bulle python --allow-host one.test -- "${download[@]}"
    [[ -f tiny-1-py3-none-any.whl ]]
}

@test "a malformed, oversized or abandoned request ends only its connection" {
    make_island
    client malformed
    prints_exactly "$(printf '400\n%.0s' {1..6})"
    client abandoned
    prints_exactly "8 bytes"
}

@test "a tunnel carries early, half-closed and large transfers, and a reset" {
    make_island
    client half_closed
    prints_exactly "8 bytes"
    client large
    prints_exactly True
    client broken
    prints_exactly $'partial\nreset'
}

@test "2,048 tunnels that the client closed while the server stays silent leave room for more" {
    (($(ulimit -Hn) >= 8192)) || skip "needs 8,192 open files"
    make_island
    client forsaken
    prints_exactly $'8 bytes\nreset'
}

@test "the run ends when the proxy is killed" {
    start_run
    kill -KILL "$PROXY"
    wait "$FRONT" || ended=$?
    ((ended == 5))
}

@test "the proxy has a filter and no capability, and is gone when the run ends" {
    start_run
    works cat "/proc/$PROXY/status"
    prints $'CapPrm:\t0000000000000000'
    (($(awk '/^Seccomp_filters/ { print $2 }' <<<"$output") > $(awk '/^Seccomp_filters/ { print $2 }' /proc/self/status)))
    echo >down
    wait "$FRONT"
    [[ ! -e /proc/$PROXY ]]
}

@test "the proxy enters a Landlock domain that grants only reading" {
    needs strace
    unshare -Un true || skip "needs user namespaces"
    works strace -ff -o "$TOP/trace" -e trace=landlock_add_rule,landlock_restrict_self,epoll_create1 \
        bulle tool --allow-host one.test -- curl -so /dev/null http://two.test
    works cat "$(grep -l '^epoll_create1' "$TOP"/trace.*)"
    [[ $output =~ landlock_restrict_self\([0-9]+,\ 0\)\ +=\ 0 ]]
    prints ACCESS_FS_READ_FILE
    never_mentions ACCESS_FS_WRITE
    never_mentions ACCESS_FS_EXECUTE
}

@test "the proxy ends when the front is killed" {
    start_run
    kill -KILL "$FRONT"
    for _ in {1..1000}; do
        has_ended "$PROXY" || sleep 0.02
    done
    has_ended "$PROXY"
}

@test "show, dump, why and check know the hosts" {
    profile api 'inherits = ["network"]' 'allow_host = ["*.many.test:443", "[::1]"]'
    works bulle show api
    prints '*.many.test:443'
    works bullec api -o "$BLOB"
    works bullec dump --json "$BLOB"
    json '.network == "hosts" and [.hosts[].host] == ["::1", "*.many.test"]'
    works bullec why "$BLOB" connect a.many.test:443
    prints api.toml:2
    works bullec why "$BLOB" connect '[0::1]:5'
    exits 1 bullec why "$BLOB" connect a.many.test:80
    prints "--allow-host a.many.test:80"
    exits 1 bullec why "$BLOB" connect localhost:80
    prints "--allow-host localhost:80"
    echo 'network = "none"' >never.toml
    exits 1 bullec check --assert never.toml "$BLOB"
    prints "the network is hosts"
}

@test "diff compares what the hosts cover" {
    bullec network --allow-host '*.many.test:443,one.test' -o old.blob
    for hosts in a.many.test:443 '*.a.many.test:443' one.test:80; do
        bullec network --allow-host "$hosts" -o new.blob
        works bullec diff old.blob new.blob
    done
    for hosts in a.many.test many.test:443 toomany.test:443 '*.one.test' 127.0.0.1; do
        bullec network --allow-host "$hosts" -o new.blob
        exits 1 bullec diff old.blob new.blob
        prints "$hosts"
    done
    bullec network -o new.blob
    exits 1 bullec diff old.blob new.blob
    works bullec diff new.blob old.blob
    bullec network --allow-host one.test --env http_proxy=http://one.test -o old.blob
    exits 1 bullec diff new.blob old.blob
}
