# shellcheck shell=bash
# A network namespace with its own names and the servers of tests/tools/servers.py. It has no route
# out, so even a broken proxy could reach nothing but those.

# The servers serve $OUTSIDE, at an address that counts as public and at a private one. An argument
# is a script that runs with the island's powers, before the servers start.
make_island() {
    local ready
    needs ip python3 curl
    unshare -Ucnm true || skip "needs user namespaces"
    printf '%s\n' '127.0.0.1 localhost local.test' '10.0.0.7 private.test both.test' \
        '2001:db8::7 six.test' 'fd00::7 private-six.test' '169.254.7.7 link.test' \
        '203.0.113.7 one.test many.test a.many.test toomany.test both.test' >"$TOP/hosts"
    echo 'nameserver 127.0.0.1' >"$TOP/resolv.conf"
    echo 'hosts: files dns' >"$TOP/nsswitch.conf"
    mkfifo "$TOP/ready"
    # shellcheck disable=SC2016 # for the inner shell
    unshare -Ucnm --keep-caps sh -ec '
        for file in hosts resolv.conf nsswitch.conf; do mount --bind "$0/$file" /etc/$file; done
        ip link set lo up
        ip address add 203.0.113.7 dev lo
        ip address add 10.0.0.7 dev lo
        ip address add 169.254.7.7 dev lo
        for six in 2001:db8::7 fd00::7; do
            [ ! -e /proc/net/if_inet6 ] || ip address add $six dev lo nodad
        done
        echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
        eval "$1" && shift
        exec python3 "$@"' "$TOP" "${1-}" "$SOURCE/tests/tools/servers.py" "$OUTSIDE" >"$TOP/ready" 2>"$TOP/island.log" 3>&- &
    ISLAND=$!
    echo "$ISLAND" >>"$TOP/started"
    read -r ready <"$TOP/ready" || contains "$(<"$TOP/island.log")" "${ready:-ready}"
    rm "$TOP/ready"
}

on_island() {
    nsenter -t "$ISLAND" -U -n -m --preserve-credentials env -C "$PWD" "$@"
}

# The setting belongs to the island's own user namespace.
make_island_without_namespaces() {
    needs_abi 4
    make_island "${1-:}; echo 0 >/proc/sys/user/max_user_namespaces"
}

use_tls() {
    needs openssl
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=one.test \
        -addext subjectAltName=DNS:one.test,DNS:a.dns.test -keyout "$TOP/key.pem" -out cert.pem 2>/dev/null
    cat "$TOP/key.pem" cert.pem >"$OUTSIDE/tls.pem"
}

# For make_island: ssh finds home in /etc/passwd, and refuses settings that belong to no one here.
# shellcheck disable=SC2016,SC2034 # for the inner shell, and for the tests
WITH_SSH='echo "tester:*:$(id -u):$(id -g)::$HOME:/bin/sh" >"$0/passwd"
    mount --bind "$0/passwd" /etc/passwd && mount -t tmpfs none /etc/ssh'

# A server on port 22 with the repository $OUTSIDE/project, and an agent that has the key to it.
serve_ssh() {
    local public
    PATH=$PATH:/usr/sbin
    needs dropbear ssh ssh-agent
    mkdir -m 700 "$HOME/.ssh"
    on_island ssh-keygen -q -t ed25519 -N '' -f "$TOP/key"
    cp "$TOP/key.pub" "$HOME/.ssh/authorized_keys"
    public=$(dropbearkey -t ed25519 -f "$TOP/host" 2>&1 | grep ^ssh-)
    echo "a.dns.test,one.test $public" >"$HOME/.ssh/known_hosts"
    repository "$OUTSIDE/project"
    export SSH_AUTH_SOCK=$TOP/agent
    # shellcheck disable=SC2016 # for the inner shell
    on_island sh -c 'echo $$ >>"$0/started" && exec dropbear -FEs -r "$0/host" -p 22 -P "$0/pid"' "$TOP" 2>/dev/null 3>&- &
    in_background ssh-agent -D -a "$SSH_AUTH_SOCK"
    ssh-add -q "$TOP/key"
    on_island socat -u /dev/null TCP:one.test:22,retry=100,interval=0.05
}
