#!/usr/bin/env bats
# --allow-host where there are no user namespaces.
# shellcheck disable=SC2016 # for the sandboxed shell

load ../helpers
load ../island

# at ABI ARGUMENT...: bulle on the island, as on a kernel with that Landlock ABI.
at() {
    BULLE_TEST_ABI=$1 on_island "$BUILD/testing/bulle" "${@:2}"
}

@test "programs that use the proxy reach a listed host and no other" {
    use_tls
    make_island_without_namespaces
    for abi in 4 6 99; do
        works at $abi tool --allow-host a.dns.test,127.0.0.1:81 -- curl -fsS --cacert cert.pem \
            https://a.dns.test/file http://127.0.0.1:81/file
        prints_exactly $'secret\nsecret'
        says_nothing
        exits 22 at $abi tool --allow-host a.dns.test -- curl -fsS http://one.test/file
        says "add --allow-host one.test:80"
    done
    exits 3 at 3 tool --allow-host one.test -- touch started
    says "--allow-host needs Linux 6.7 or user namespaces"
    [[ ! -e started ]]
}

@test "so does one whose sockets are all IPv6 ones, as Java's are" {
    [[ -e /proc/net/if_inet6 ]] || skip "needs IPv6"
    make_island_without_namespaces
    works at 4 tool --allow-host one.test -- sh -c \
        'curl -fsS --proxy "http://[::ffff:127.0.0.1]:${http_proxy##*:}" http://one.test/file'
    prints_exactly secret
}

@test "a program that goes round the proxy reaches nothing, and is told why" {
    make_island_without_namespaces
    for abi in 4 6 99; do
        exits 6 at $abi tool --allow-host a.dns.test -- curl -fsS --noproxy '*' http://a.dns.test/file
        says "only programs that use the proxy variables reach the listed hosts"
        exits 7 at $abi tool --allow-host 203.0.113.7 -- curl -fsS --noproxy '*' http://203.0.113.7/file
    done
    [[ ! -e $OUTSIDE/asked && ! -e $OUTSIDE/contacted ]]
}

@test "so is one that needs no name server, but not one that fails after using the proxy" {
    make_island_without_namespaces
    denied at 4 tool --allow-host one.test:7 -- bash -c ': </dev/tcp/one.test/7'
    says "only programs that use the proxy variables reach the listed hosts"
    exits 1 at 4 tool --allow-host one.test:7 -- bash -c 'exec 5<>"/dev/tcp/127.0.0.1/${http_proxy##*:}"
        printf "CONNECT one.test:7 HTTP/1.1\r\n\r\n" >&5; head -1 <&5; false'
    prints 200
    says_nothing
    exits 1 at 4 tool --allow-host one.test:7 -- false
    says_nothing
}

# The island is 198.51.100.1 to a neighbour, whose process is in $TOP/neighbour. That is at
# 198.51.100.2, and listens on the port that is written to $TOP/port.
make_island_with_neighbour() {
    unshare -Urn ip link add near type veth peer far || skip "needs veth interfaces"
    mkfifo "$TOP/port"
    make_island_without_namespaces 'ip link add near type veth peer far
        unshare -n sh -c "until ip link set far up 2>/dev/null; do sleep 0.02; done
            ip address add 198.51.100.2/24 dev far; read -r port <$0/port
            exec socat TCP-LISTEN:\$port,fork SYSTEM:\"echo reached\"" >/dev/null &
        echo $! | tee "$0/neighbour" >>"$0/started"
        while [ "$(readlink /proc/$!/ns/net)" = "$(readlink /proc/self/ns/net)" ]; do sleep 0.02; done
        ip link set far netns $! && ip address add 198.51.100.1/24 dev near && ip link set near up'
}

on_neighbour() {
    nsenter -t "$(<"$TOP/neighbour")" -U -n --preserve-credentials "$@"
}

@test "a published port is out of reach from another interface, though the server binds 0.0.0.0" {
    make_island_with_neighbour
    echo inside >file
    server=(python3 -u -m http.server --bind 0.0.0.0)
    start=(in_background on_island sh -c 'echo $$ >>"$0" && exec "$@" 2>/dev/null' "$TOP/started")
    "${start[@]}" "${server[@]}" 3001
    "${start[@]}" bulle tool --allow-host one.test --bind-port 3000 -- "${server[@]}" 3000
    eventually on_neighbour curl -fs http://198.51.100.1:3001/file
    works on_island curl -fsS http://127.0.0.1:3000/file
    prints_exactly inside
    exits 7 on_neighbour curl -fsS http://198.51.100.1:3000/file
}

@test "a host across another interface is out of reach at the proxy's own port" {
    make_island_with_neighbour
    mkfifo port go
    at 4 tool --allow-host one.test -- sh -c 'port=${http_proxy##*:}; echo $port >port; read -r _ <go
        for option in "" ,so-bindtodevice=near; do socat -u TCP:198.51.100.2:$port,connect-timeout=0.5$option -; done
        socat -u "TCP6:[::ffff:198.51.100.2]:$port,connect-timeout=0.5" -' >inside 2>&1 3>&- &
    sandbox=$!
    port=$(head -n 1 port)
    echo "$port" >"$TOP/port"
    works on_island socat -u "TCP:198.51.100.2:$port,retry=100,interval=0.05" -
    prints_exactly reached
    echo >go
    wait "$sandbox" || true
    works cat inside
    never_mentions reached
    prints "not permitted"
    (($(grep -c " E " inside) == 3))
}

@test "git clones over ssh, and keeps the user's own ssh command" {
    make_island_without_namespaces "$WITH_SSH"
    serve_ssh
    clone=(git clone -q "a.dns.test:$OUTSIDE/project")
    exits 128 at 4 git,ssh,network --allow-host one.test -- "${clone[@]}"
    says "add --allow-host a.dns.test:22"
    works at 4 git,ssh,network --allow-host a.dns.test -- "${clone[@]}"
    git -C project config core.sshCommand "ssh -E '$WORK/own log' -v"
    works at 6 git,ssh,network --allow-host a.dns.test -- git -C project push -q origin main:review
    git -C "$OUTSIDE/project" rev-parse --verify review
    grep -q Authenticated "own log"
    works at 99 git,ssh,network --env "GIT_SSH_COMMAND=ssh -v" --allow-host a.dns.test -- git -C project fetch
    says Authenticated
}

@test "git's ssh shares no connection, whatever the user's settings say" {
    make_island_without_namespaces "$WITH_SSH"
    serve_ssh
    printf '%s\n' 'ControlMaster auto' 'ControlPath ~/.ssh/m' >~/.ssh/config
    list=(git ls-remote "one.test:$OUTSIDE/project")
    works at 4 git,ssh -- "${list[@]}"
    prints refs/heads/main
    works at 99 git,ssh --allow-host one.test -- "${list[@]}"
    says_nothing
    exits 128 at 99 git,ssh --env GIT_SSH_COMMAND=ssh -- "${list[@]}"
    says unix_listener
}

@test "a published port is bound on the host's loopback, and no other can be" {
    make_island_without_namespaces
    echo inside >file
    in_background on_island sh -c 'echo $$ >>"$0" && exec "$@" 2>/dev/null' "$TOP/started" \
        bulle tool --allow-host one.test --bind-port 3000 -- python3 -u -m http.server 3000
    works on_island curl -fsS http://127.0.0.1:3000/file
    prints_exactly inside
    denied on_island bulle tool --allow-host one.test --bind-port 3001 -- python3 -m http.server 3002
}

@test "what the command leaves running cannot answer its own requests for sockets" {
    make_island_without_namespaces
    mkfifo go result
    works on_island bulle tool --rox "$PROBE" --allow-host one.test -- sh -c '
        (read -r _ <go; "$0" seccomp-listener >result 2>&1) >/dev/null 2>&1 &' "$PROBE"
    echo >go
    works cat result
    prints refused
    works "$PROBE" seccomp-listener
}

@test "show and doctor say which mechanism applies" {
    make_island_without_namespaces
    works bulle show --json network --allow-host one.test
    json '.host_list_mechanism == "network namespace"'
    works on_island bulle show --json network --allow-host one.test
    json '.host_list_mechanism == "proxy only"'
    works on_island bulle show --all network,ssh --allow-host one.test
    prints "hosts are held by the proxy only"
    prints "listening on a port of its loopback that the kernel picks (only without user namespaces)"
    works on_island bulle doctor
    prints "the proxy only"
    works at 3 doctor --json
    json '.host_lists.problem == "needs user namespaces or Linux 6.7"'
}
