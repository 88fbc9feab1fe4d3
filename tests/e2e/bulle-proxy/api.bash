# shellcheck shell=bash
# A network namespace that leads nowhere, with the servers of tests/tools/api_servers.py.

VALUE=made-up/value+0123456789

# make_certificate NAME OPTION...: NAME.pem gets its key too, and NAME.crt does not.
make_certificate() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$1" \
        -keyout "$1.key" -out "$1.crt" "${@:2}" 2>/dev/null
    cat "$1.key" "$1.crt" >"$1.pem"
}

setup_file() {
    local names='subjectAltName=DNS:api.test,DNS:*.api.test,DNS:other.test,DNS:*.outer.test,IP:203.0.113.7'
    command -v openssl >/dev/null || return 0
    export CERTIFICATES=$BATS_FILE_TMPDIR
    cd "$CERTIFICATES" || return
    make_certificate company -addext keyUsage=keyCertSign
    make_certificate stranger -addext "$names"
    make_certificate server -addext "$names" -addext basicConstraints=CA:FALSE -CA company.crt -CAkey company.key
}

# The caller trusts the authority that vouches for the servers, and has the value in $TOKEN.
start_api() {
    local ready
    needs ip python3 curl openssl
    unshare -Ucnm true || skip "needs user namespaces"
    printf '%s\n' '127.0.0.1 localhost' '10.0.0.7 private.test proxy.test' \
        '203.0.113.7 api.test other.test a.api.test misnamed.test' >"$TOP/hosts"
    echo 'nameserver 127.0.0.1' >"$TOP/resolv.conf"
    echo 'hosts: files dns' >"$TOP/nsswitch.conf"
    touch "$OUTSIDE"/{requests,proxy}.json
    cp "$SOURCE/tests/tools/api_client.py" .
    mkfifo "$TOP/ready"
    # shellcheck disable=SC2016 # for the inner shell
    unshare -Ucnm --keep-caps sh -ec '
        for file in hosts resolv.conf nsswitch.conf; do mount --bind "$0/$file" /etc/$file; done
        ip link set lo up
        ip address add 203.0.113.7 dev lo
        ip address add 10.0.0.7 dev lo
        # Each user namespace has its own copy of this limit, so the limit of the machine stays.
        [ -z "${NO_USER_NAMESPACES:-}" ] || echo 0 >/proc/sys/user/max_user_namespaces
        exec python3 "$@"' "$TOP" "$SOURCE/tests/tools/api_servers.py" "$CERTIFICATES" "$OUTSIDE" "$VALUE" \
        >"$TOP/ready" 2>"$TOP/servers.log" 3>&- &
    API=$!
    echo "$API" >>"$TOP/started"
    read -r ready <"$TOP/ready" || contains "$(<"$TOP/servers.log")" "${ready:-ready}"
    export TOKEN=$VALUE SSL_CERT_FILE=$CERTIFICATES/company.crt
}

beside_api() {
    nsenter -t "$API" -U -n -m --preserve-credentials env -C "$PWD" "$@"
}

# logged requests|proxy FILTER: the list of what that server was sent satisfies a jq filter.
logged() {
    jq -se --arg value "$VALUE" "$2" "$OUTSIDE/$1.json" >/dev/null ||
        contains "$(<"$OUTSIDE/$1.json")" "a match for $2"
}

value_was_not_sent() {
    # shellcheck disable=SC2016 # for jq
    logged requests 'tostring | contains($value) | not'
}
