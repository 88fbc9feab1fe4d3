#!/usr/bin/env bats
# Port rules, --unix and loopback: how they merge, real clients, and the audit.
# What the kernel enforces is in tests/enforcement/allow_lists.sh.

load ../helpers
load ../island

# network_is KIND POLICY...
network_is() {
    works bulle show --json "${@:2}"
    json ".network == \"$1\""
}

@test "ports and hosts narrow an open network, and never open one" {
    for flag in --connect-port=80 --bind-port=80 --allow-host=one.test; do
        network_is none offline $flag
        says "only narrows an open network"
    done
    network_is ports network --connect-port 80
    says_nothing
    network_is none network --unix '?/missing'
    network_is hosts network --unix '?/missing' --allow-host one.test
    network_is loopback offline,loopback
    network_is loopback loopback,network
}

@test "bad ports and hosts, and lists that would restrict nothing, are refused" {
    for flag in --connect-port={,0,65536,-1,http} --bind-port=80-90 --allow-host={,'*a.test',http://a.test,a.test:0,'[:::]',::1}; do
        exits 2 bullec network "$flag" -o "$BLOB"
        if [[ $flag == *= ]]; then says "is empty"; else says expected; fi
    done
    for other in --allow-host=one.test loopback; do
        exits 2 bullec -o "$BLOB" "$other" --connect-port 80
        says "cannot be combined"
    done
    for key in allow_host connect_port bind_port unix; do
        profile empty 'inherits = ["network"]' "$key = []"
        exits 2 bullec empty -o "$BLOB"
        says "would restrict nothing"
    done
}

@test "with port 53 granted, names are looked up over TCP" {
    needs_abi 4
    make_island
    works on_island bulle tool --connect-port 53,80 -- curl -fsS http://a.dns.test/file
    prints_exactly secret
    exits 7 on_island bulle tool --connect-port 53,80 -- curl -fsS http://a.dns.test:81/file
    exits 6 on_island bulle tool --connect-port 80 -- curl -fsS http://a.dns.test/file
    exits 6 on_island bulle tool --connect-port 53,80 --env RES_OPTIONS= -- curl -fsS http://a.dns.test/file
}

@test "a listed port can be bound, and no other" {
    needs_abi 4
    make_island
    works on_island bulle network --bind-port 8080 -- "$PROBE" bind stream 8080
    exits 1 on_island bulle network --bind-port 8080 -- "$PROBE" bind stream 8081
}

@test "under loopback a suite finds its own server by name, and not the host's" {
    make_island
    works on_island bulle tool,loopback -- python3 -c '
import socket
server = socket.create_server(("localhost", 8080))
socket.create_connection(("localhost", 8080))'
    exits 7 on_island bulle tool,loopback -- curl -sS http://localhost/file
    works on_island bulle tool -- curl -fsS http://localhost/file
}

@test "show, dump, why and check know the ports" {
    profile web 'inherits = ["network"]' 'connect_port = [443, 443]' 'bind_port = [8080]'
    works bulle show web
    prints 8080
    bullec web -o "$BLOB"
    works bullec dump --json "$BLOB"
    json '[.ports[] | [.action, .port]] == [["connect", 443], ["bind", 8080]]'
    json '.open_on_every_kernel | any(contains("port that the kernel picks"))'
    works bullec why "$BLOB" connect one.test:443
    prints web.toml:2
    exits 1 bullec why "$BLOB" connect one.test:8080
    prints "--connect-port 8080"
    echo 'network = "none"' >never.toml
    exits 1 bullec check --assert never.toml "$BLOB"
    prints "the network is ports"
}

@test "dump, why and diff know the sockets" {
    needs_abi 9
    python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).bind(sys.argv[1])' "$OUTSIDE/agent"
    bullec network --unix "$OUTSIDE/agent" -o "$BLOB"
    works bullec dump "$BLOB"
    prints outside/agent
    works bullec why "$BLOB" connect "$OUTSIDE/agent"
    exits 1 bullec why "$BLOB" connect "$OUTSIDE/other"
    prints "--unix $OUTSIDE/other"
    exits 1 bullec why "$BLOB" connect one.test:443
    prints "--connect-port 443"
    bullec network,offline -o old.blob
    exits 1 bullec diff old.blob "$BLOB"
    prints outside/agent
}

@test "diff sees a new port, a new loopback, and a lost namespace" {
    bullec network --connect-port 80,443 -o old.blob
    bullec network --connect-port 443 -o new.blob
    works bullec diff old.blob new.blob
    for other in network{' --connect-port 22',' --bind-port 80',,\,loopback}; do
        read -ra policy <<<"$other"
        bullec "${policy[@]}" -o new.blob
        exits 1 bullec diff old.blob new.blob
    done
    bullec network -o old.blob
    bullec network --connect-port 53 -o new.blob
    works bullec diff old.blob new.blob
    bullec loopback -o old.blob
    for kind in 0 2; do
        cp old.blob new.blob
        edit_blob new.blob "sections['NETW'][0].kind = $kind"
        exits 1 bullec diff old.blob new.blob
        prints full
    done
}
