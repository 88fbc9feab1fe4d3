#!/usr/bin/env bats
# What the command sent just before it ended still arrives.
# shellcheck disable=SC2016 # for the sandboxed shell

load ../helpers
load ../island

WORDS=(python3 last_words.py)

# beside ROLE ARGUMENT...: see last_words.py.
beside() {
    cp "$SOURCE/tests/tools/last_words.py" .
    on_island "${WORDS[@]}" "$@"
}

arrived_whole() {
    prints_exactly whole
    says_nothing
}

@test "all that the command sent reaches a slow server, by every way out" {
    make_island
    for way in direct tunnel plain; do
        works beside receive 4000 -- bulle tool --allow-host a.dns.test:4000 -- "${WORDS[@]}" send $way a.dns.test 4000
        arrived_whole
    done
}

@test "so it does to a secret's host" {
    use_tls
    make_island
    export TOKEN=a-made-up-value SSL_CERT_FILE=$PWD/cert.pem
    run=(bulle tool --secret TOKEN@one.test:4000 --timeout 1m -- "${WORDS[@]}" send)
    works beside receive 4000 "$OUTSIDE/tls.pem" -- "${run[@]}" tls one.test 4000
    arrived_whole
    works beside receive 4000 -- "${run[@]}" plain one.test 4000
    arrived_whole
}

@test "and without user namespaces" {
    make_island_without_namespaces
    works beside receive 4000 -- bulle tool --allow-host one.test -- "${WORDS[@]}" send tunnel one.test 4000
    arrived_whole
}

@test "and from a published server that answers once" {
    make_island
    works beside fetch 3000 -- bulle tool,loopback --bind-port 3000 -- "${WORDS[@]}" serve 3000
    arrived_whole
}

@test "and from a connection that the proxy has not yet accepted" {
    make_island
    mkfifo up down
    on_island sh -c 'echo $$ >front && exec "$@"' sh bulle tool --allow-host one.test -- bash -c '
        echo >up; read -r <down; printf "GET /file HTTP/1.0\r\n\r\n" >/dev/tcp/one.test/80; echo >up' 3>&- &
    read -r <up
    proxy=$(pgrep -P "$(<front)" -x bulle-proxy)
    kill -STOP "$proxy"
    echo >down
    read -r <up
    sleep 0.1
    kill -CONT "$proxy"
    wait $!
    until grep -q 'GET /file' "$TOP/island.log"; do ((++tries < 500)) && sleep 0.02; done
}

@test "a connection with no bytes reaches its server too" {
    make_island
    for _ in {1..30}; do
        works on_island "$PROBE" serve stream 4000 bulle network --allow-host 127.0.0.1:4000 -- "$PROBE" send stream 4000
        says_nothing
    done
}

@test "a server that takes nothing gets a reset, and the user a warning" {
    make_island
    works beside ignore 4000 -- bulle tool --allow-host one.test:4000 -- "${WORDS[@]}" send direct one.test 4000
    prints_exactly reset
    says "some of what the command sent was not delivered"
}

@test "a silent server is not waited for, nor is a connection that a daemon keeps" {
    make_island
    works on_island bulle tool --allow-host one.test:10 -- bash -c '
        echo hello >/dev/tcp/one.test/10
        exec 5<>/dev/tcp/one.test/10 6<>/dev/tcp/127.0.0.1/28553
        echo hello >&5
        cat <&5 >/dev/null 2>&1 3>&- &'
    says_nothing
}
