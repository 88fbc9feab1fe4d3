# shellcheck shell=bash
# A network namespace with its own names and the servers of tests/tools/servers.py. It has no route
# out, so even a broken proxy could reach nothing but those.

# The servers serve $OUTSIDE, at an address that counts as public and at a private one.
make_island() {
    local ready
    needs ip python3 curl
    unshare -Ucnm true || skip "needs user namespaces"
    printf '%s\n' '127.0.0.1 localhost' '10.0.0.7 private.test both.test' \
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
        exec python3 "$@"' "$TOP" "$SOURCE/tests/tools/servers.py" "$OUTSIDE" >"$TOP/ready" 2>"$TOP/island.log" 3>&- &
    ISLAND=$!
    echo "$ISLAND" >>"$TOP/started"
    read -r ready <"$TOP/ready" || contains "$(<"$TOP/island.log")" "${ready:-ready}"
}

on_island() {
    nsenter -t "$ISLAND" -U -n -m --preserve-credentials env -C "$PWD" "$@"
}
