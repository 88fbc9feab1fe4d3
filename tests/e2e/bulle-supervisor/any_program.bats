#!/usr/bin/env bats
# --allow-host for programs that know of no proxy, localhost both ways, and the list of refusals.
# shellcheck disable=SC2016,SC2154 # for the sandboxed shell; bats sets stderr

load ../helpers
load ../island

# direct HOSTS URL [CURL-OPTION...]
direct() {
    on_island bulle tool --allow-host "$1" -- curl -fsS --noproxy '*' "${@:2}"
}

# echoes HOSTS HOST PORT
echoes() {
    on_island bulle tool --allow-host "$1" -- python3 -c 'if 1:
        import socket, sys
        peer = socket.create_connection((sys.argv[1], int(sys.argv[2])))
        peer.sendall(b"hello")
        print(peer.recv(5).decode())' "$2" "$3"
}

@test "a raw socket reaches a listed host by DNS, by /etc/hosts and by address" {
    make_island
    for host in a.dns.test one.test 203.0.113.7; do
        works echoes "$host:7" "$host" 7
        prints_exactly hello
        says_nothing
        exits 1 echoes "$host:8" "$host" 7
        says "Connection refused"
        says "denied: connect $host:7: add --allow-host $host:7"
    done
    works echoes '*.dns.test:7' b.a.dns.test 7
    exits 1 echoes a.dns.test:7 203.0.113.7 7
    says "Network is unreachable"
}

@test "a host with no port is reached directly at 80 and 443, and elsewhere only by the proxy" {
    use_tls
    make_island
    for url in http://a.dns.test/file https://a.dns.test/file; do
        works direct a.dns.test $url --cacert cert.pem
        prints_exactly secret
    done
    exits 7 direct a.dns.test http://a.dns.test:81/file
    says "add --allow-host a.dns.test:81"
    exits 7 on_island bulle trace --suggest found.toml tool --allow-host a.dns.test -- \
        curl -s --noproxy '*' http://a.dns.test:81/file
    grep -F '"a.dns.test:81"' found.toml
    bullec network --allow-host a.dns.test -o "$BLOB"
    works bullec why "$BLOB" connect a.dns.test:81
    prints "only for programs that use the proxy"
    works bullec why "$BLOB" connect a.dns.test:22
    prints "for any program"
}

@test "a name that is not listed does not resolve, and no query leaves for any name" {
    make_island
    for options in "" use-vc; do
        look_up=(bulle tool --env "RES_OPTIONS=$options" --allow-host a.dns.test -- getent ahostsv4)
        works on_island "${look_up[@]}" a.dns.test
        prints 198.18.0.2
        exits 2 on_island "${look_up[@]}" b.dns.test
        says "denied: look up b.dns.test: add --allow-host b.dns.test"
    done
    [[ ! -e $OUTSIDE/asked ]]
    works on_island getent ahostsv4 b.dns.test
    [[ -e $OUTSIDE/asked ]]
}

@test "lookups are answered at whichever name servers the machine has, with no search domain added" {
    make_island
    servers=(192.0.2.53 127.0.0.53)
    [[ ! -e /proc/net/if_inet6 ]] || servers+=(2001:db8::53)
    for server in "${servers[@]}"; do
        printf '# from DHCP\r\nsearch corp.test\nnameserver\t%s  # first\noptions ndots:5' "$server" >"$TOP/resolv.conf"
        works on_island bulle tool --allow-host a.dns.test -- getent hosts a.dns.test
        says_nothing
    done
}

@test "a malformed or oversized query ends only itself" {
    make_island
    cp "$SOURCE/tests/tools/proxy_client.py" .
    works on_island bulle tool --allow-host one.test,a.dns.test -- python3 proxy_client.py malformed_queries
    prints_exactly $'first answer: 2\na dot in a label: 3\n198.18.0.3'
    says_nothing
}

@test "a name that leads to a private address is not followed there" {
    make_island
    run ! direct private.test http://private.test/file
    prints "private address: add --allow-host 10.0.0.7:80"
    [[ ! -e $OUTSIDE/contacted ]]
    works direct private.test,10.0.0.7 http://private.test/file
}

@test "* is every public host, by name and by address, and no private one" {
    make_island
    for url in http://a.dns.test http://one.test http://203.0.113.7; do
        works direct '*' $url/file
        works on_island bulle tool --allow-host '*' -- curl -fsS $url:81/file
    done
    rm "$OUTSIDE/contacted"
    for url in http://10.0.0.7 http://private.test http://169.254.7.7 http://127.0.0.1 http://localhost; do
        run ! direct '*' $url/file
        exits 22 on_island bulle tool --allow-host '*' -- curl -fsS --noproxy '' $url/file
    done
    exits 7 direct '*:81' http://a.dns.test/file
    [[ ! -e $OUTSIDE/contacted ]]
    works direct '*,10.0.0.7' http://10.0.0.7/file
}

@test "IPv6 hosts are reached directly too" {
    [[ -e /proc/net/if_inet6 ]] || skip "needs IPv6"
    make_island
    works direct six.test:86 http://six.test:86/file
    works direct '[2001:db8::7]:86' 'http://[2001:db8::7]:86/file'
    works direct '*:86' 'http://[2001:db8::7]:86/file'
    run ! direct '*:86' 'http://[fd00::7]:86/file'
    prints "add --allow-host [fd00::7]:86"
}

@test "an address that swallows connections does not keep a host's others from being tried" {
    make_island 'ip route add 198.51.100.0/24 dev lo src 203.0.113.7'
    printf '%s\n' '198.51.100.1 slow.test' '198.51.100.2 slow.test' '203.0.113.7 slow.test' >>"$TOP/hosts"
    printf '%s\n' 'precedence ::ffff:198.51.100.0/120 100' >"$TOP/gai.conf"
    works on_island unshare -Ucm --keep-caps sh -ec 'mount --bind "$0/gai.conf" /etc/gai.conf
        getent ahostsv4 slow.test | head -n 1
        exec setpriv --inh-caps=-all --ambient-caps=-all "$@"' "$TOP" \
        bulle tool --allow-host slow.test -- curl -fsS --max-time 20 http://slow.test/file
    prints 198.51.100
    prints secret
}

@test "a list inside a list reaches what both have" {
    make_island
    outer=(on_island bulle tool --allow-host '*.dns.test' --rox "$BUILD" --)
    works "${outer[@]}" bulle tool --allow-host a.dns.test,one.test -- curl -fsS http://a.dns.test/file
    exits 22 "${outer[@]}" bulle tool --allow-host a.dns.test,one.test -- curl -fsS http://one.test/file
    exits 22 "${outer[@]}" bulle tool --allow-host a.dns.test -- curl -fsS http://b.dns.test/file
}

@test "git clones and pushes over ssh" {
    make_island "$WITH_SSH"
    serve_ssh
    exits 128 on_island bulle git,ssh,network --allow-host one.test -- git clone -q "a.dns.test:$OUTSIDE/project"
    says "add --allow-host a.dns.test"
    works on_island bulle git,ssh,network --allow-host a.dns.test -- git clone -q "a.dns.test:$OUTSIDE/project"
    works on_island bulle git,ssh,network --allow-host a.dns.test -- git -C project push -q origin main:review
    git -C "$OUTSIDE/project" rev-parse --verify review
}

@test "Node's fetch reaches a listed host with no proxy settings" {
    needs node
    make_island
    script='fetch("http://a.dns.test/file").then(r => r.text()).then(console.log)'
    works on_island bulle node --env NODE_USE_ENV_PROXY=0 --allow-host a.dns.test -- node -e "$script"
    prints secret
    exits 1 on_island bulle node --env NODE_USE_ENV_PROXY=0 --allow-host one.test -- node -e "$script"
    says ENOTFOUND
}

@test "the host's name services are hidden where the kernel would let the command ask them" {
    make_island 'mount -t tmpfs none /run && mkdir /run/nscd'
    ask=("$PROBE" serve stream /run/nscd/socket "$BUILD/testing/bulle" "tool,ssh" --rox "$PROBE")
    BULLE_TEST_ABI=6 exits 1 on_island "${ask[@]}" --allow-host one.test -- "$PROBE" send stream /run/nscd/socket
    says "probe send: refused"
    on_island rm -f /run/nscd/socket
    BULLE_TEST_ABI=6 works on_island "${ask[@]}" -- "$PROBE" send stream /run/nscd/socket
}

@test "a listed port of the host's loopback stands beside the command's own server" {
    make_island
    echo own >file
    both='python3 -m http.server --bind 127.0.0.1 3000 >/dev/null 2>&1 &
        trap "kill $!" EXIT
        curl -fs --retry 50 --retry-delay 0 --retry-connrefused http://127.0.0.1:3000/file
        socat - TCP:localhost:81 <<<$'"'"'GET /file HTTP/1.0\r\n\r'"'"' | tail -n 1'
    works on_island bulle tool --allow-host 127.0.0.1:81 -- bash -c "$both"
    prints_exactly $'own\nsecret'
    works on_island bulle tool --allow-host 127.0.0.1:82 -- bash -c "$both"
    prints_exactly own
}

@test "localhost stands for both of its addresses, at the listed port only" {
    make_island
    for url in http://localhost:81/file http://127.0.0.1:81/file; do
        works direct localhost:81 $url
        works on_island bulle tool --allow-host localhost:81 -- curl -fsS --noproxy '' $url
        exits 7 direct localhost:80 $url
    done
    [[ ! -e /proc/net/if_inet6 ]] || works direct localhost:81 'http://[::1]:81/file'
    bullec network --allow-host localhost:81 -o "$BLOB"
    works bullec why "$BLOB" connect localhost:81
    works bullec dump --json "$BLOB"
    json '[.hosts[].host] == ["127.0.0.1", "::1", "localhost"]'
}

@test "a listed name is not mistaken for the command's own server on the same port" {
    make_island
    exits 1 on_island bulle tool --allow-host a.dns.test:8080 -- python3 -c 'if 1:
        import socket
        own = socket.create_server(("", 8080))
        socket.create_connection(("a.dns.test", 8080))'
    says "a server of the command's has port 8080 on every address"
}

# serves ADDRESS POLICY...
serves() {
    echo inside >file
    in_background on_island sh -c 'echo $$ >>"$0" && exec "$@" 2>/dev/null' "$TOP/started" \
        bulle "${@:2}" -- python3 -u -m http.server --bind "$1" 3000
}

@test "--bind-port publishes a server beside a list of hosts, on the host's 127.0.0.1 only" {
    make_island
    serves 0.0.0.0 tool --allow-host one.test --bind-port 3000
    works on_island curl -fsS http://127.0.0.1:3000/file
    prints_exactly inside
    exits 7 on_island curl -fsS http://203.0.113.7:3000/file
    exits 5 on_island bulle tool,loopback --bind-port 3000 -- touch started
    says "--bind-port 3000: cannot publish it on the host's 127.0.0.1: Address in use"
    [[ ! -e started ]]
}

@test "and beside loopback, also one that took the IPv6 localhost" {
    [[ -e /proc/net/if_inet6 ]] || skip "needs IPv6"
    make_island
    serves ::1 tool,loopback --bind-port 3000,3001
    works on_island curl -fsS http://127.0.0.1:3000/file
    run ! on_island curl -fsS http://127.0.0.1:3001/file
}

@test "a port that is not published stays inside" {
    make_island
    serves 0.0.0.0 tool --allow-host one.test
    exits 7 on_island curl -fsS http://127.0.0.1:3000/file
}

@test "a port that cannot be published is refused with the cause" {
    exits 2 bulle loopback --bind-port 80 -- true
    says "1024 or above"
    exits 2 bulle --allow-host 127.0.0.1:3000 --bind-port 3000 -- true
    says "also listed as the host's own"
    exits 2 bulle --allow-host '*:3000' --bind-port 3000 -- true
    says "also listed as every host's"
    exits 2 bulle --allow-host one.test --connect-port 443 -- true
    says "HOST:PORT"
}

@test "refusals are not written into the screen, and are listed once when the run ends" {
    make_island
    works on_island bulle tool --allow-host one.test -- sh -c '
        for _ in 1 2 3; do curl -s https://many.test; getent hosts a.dns.test; done; echo last >&2'
    diff - <(echo "$stderr") <<END
last
bulle: denied: connect many.test:443: add --allow-host many.test:443
bulle: denied: look up a.dns.test: add --allow-host a.dns.test
END
    works on_island bulle tool --allow-host one.test -- sh -c 'getent hosts $(seq -f %g.test 100) || true'
    says "only the first 64"
}

@test "the audit knows published ports and *" {
    bullec network --allow-host '*:443' -o old.blob
    bullec network --allow-host '*:443' --bind-port 3000 -o new.blob
    exits 1 bullec diff old.blob new.blob
    prints "publish on the host's 127.0.0.1: TCP port 3000"
    works bullec dump --json new.blob
    json '.ports[0].action == "publish" and .hosts[0].host == "*" and .network == "hosts"'
    for hosts in one.test:443 '*.many.test:443' 203.0.113.7:443; do
        bullec network --allow-host "$hosts" -o new.blob
        works bullec diff old.blob new.blob
        exits 1 bullec diff new.blob old.blob
    done
    for hosts in one.test 10.0.0.7:443 '*'; do
        bullec network --allow-host "$hosts" -o new.blob
        exits 1 bullec diff old.blob new.blob
    done
    works bullec why old.blob connect any.test:443
    exits 1 bullec why old.blob connect 10.0.0.7:443
    bullec network --allow-host '*' --env API_KEY -o new.blob
    run bullec check new.blob
    prints secrets-with-network
}
