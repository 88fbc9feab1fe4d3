#!/usr/bin/env bats
# --secret: real clients use a value that they never hold.
# shellcheck disable=SC2016,SC2030,SC2031 # for the sandboxed shell and jq; each test has its own variables

load ../helpers
load api

FETCH='curl -fsS -H "Authorization: Bearer $TOKEN"'

# boxed HOST SCRIPT [OPTION...]
boxed() {
    beside_api bulle tool --secret "TOKEN@$1" "${@:3}" -- sh -ec "$2"
}

trust_files() {
    find "$TOP" -name 'bulle-trust-*'
}

@test "curl sends a bearer token, an API key and Basic, by the proxy port and directly" {
    start_api
    for way in '' "--noproxy '*'"; do
        works boxed api.test "$FETCH $way https://api.test/
            curl -fsS $way -H \"X-Api-Key: \$TOKEN\" https://api.test/
            curl -fsS $way -u \"me:\$TOKEN\" https://api.test/
            curl -fsS $way -u \"\$TOKEN:\" https://API.test./"
        prints_exactly $'welcome\nwelcome\nwelcome\nwelcome'
        says_nothing
    done
    exits 22 beside_api bulle tool --allow-host api.test -- sh -c "$FETCH https://api.test/"
    says 401
}

@test "a secret can be for subdomains, an address or one port, and each host gets only its own" {
    start_api
    works boxed '*.api.test' "$FETCH https://a.api.test/"
    works boxed 203.0.113.7 "$FETCH https://203.0.113.7/"
    : >"$OUTSIDE/requests.json"
    export SECOND=another-made-up-value
    works boxed api.test:8443 'for url in api.test:8443 api.test other.test a.api.test; do
        curl -fsS -H "X-Both: $TOKEN $SECOND" https://$url/open; done' \
        --secret SECOND@other.test --secret SECOND@api.test:8443 --allow-host api.test,a.api.test
    logged requests 'map(."x-both" | gsub("bulle_secret_[0-9a-f]{32}"; "_")) ==
        [$value + " another-made-up-value", "_ _", "_ another-made-up-value", "_ _"]'
    works boxed api.test "$FETCH https://other.test/open" --secret SECOND@other.test
    says "other.test got the placeholder of TOKEN and not its value, because that secret is for another host"
}

@test "of names that share an address, a direct connection gets the secret of the one that it asks for" {
    start_api
    SECOND=another-made-up-value works boxed api.test 'for host in api.test other.test a.api.test; do
        curl -fsS --noproxy "*" -H "X-Both: $TOKEN $SECOND" https://$host/open; done' \
        --secret SECOND@other.test --allow-host a.api.test
    logged requests 'map(."x-both" | gsub("bulle_secret_[0-9a-f]{32}"; "_")) ==
        [$value + " _", "_ another-made-up-value", "_ _"]'
}

@test "git clones and pushes with Basic" {
    start_api
    repository "$TOP/project"
    git clone -q --bare "$TOP/project" "$OUTSIDE/git/project.git"
    head -c 3000000 /dev/urandom >large
    works beside_api bulle git,tool --secret TOKEN@api.test -- sh -ec '
        git clone -q "https://me:$(printf %s "$TOKEN" | sed "s,/,%2F,")@api.test/git/project.git"
        cd project; cp ../large .; git add large
        git -c user.name=me -c user.email=me@example.com commit -qm large; git push -q'
    git -C "$OUTSIDE/git/project.git" show main:large | cmp - large
    logged requests 'any(."transfer-encoding" == "chunked")'
    run ! grep -r 0123456789 project/.git/config
}

@test "npm installs from a registry that wants a token" {
    needs npm
    start_api
    mkdir "$TOP/package" "$OUTSIDE/files"
    echo '{"name": "tiny", "version": "1.0.0"}' >"$TOP/package/package.json"
    tar -czf "$OUTSIDE/files/tiny.tgz" -C "$TOP" package
    jq '{name, versions: {"1.0.0": (.dist.tarball = "https://api.test/files/tiny.tgz")}}' "$TOP/package/package.json" >"$OUTSIDE/files/tiny"
    echo '{}' >package.json
    printf '%s\n' registry=https://api.test/files/ '//api.test/files/:_authToken=${TOKEN}' >.npmrc
    works beside_api bulle node --secret TOKEN@api.test -- npm install --no-audit --no-update-notifier --fetch-retries 0 tiny
    [[ -f node_modules/tiny/package.json ]]
}

@test "Python and Node use it, and keep their connections alive" {
    needs node
    start_api
    works beside_api bulle python --secret TOKEN@api.test -- python3 -c 'if True:
        import http.client, os, urllib.request
        headers = {"X-Api-Key": os.environ["TOKEN"]}
        print(urllib.request.urlopen(urllib.request.Request("https://api.test/", headers=headers)).status)
        kept = http.client.HTTPSConnection("api.test")
        for _ in range(3):
            kept.request("POST", "/python", b"body", headers)
            print(kept.getresponse().read().decode(), end="")'
    prints_exactly $'200\nwelcome\nwelcome\nwelcome'
    logged requests 'map(select(.path == "/python").connection) | unique | length == 1'
    works beside_api bulle node --secret TOKEN@api.test -- node -e '(async () => {
        for (let i = 0; i < 3; i++) {
            const response = await fetch("https://api.test/", {headers: {authorization: "Bearer " + process.env.TOKEN}})
            process.stdout.write(await response.text())
        }})()'
    prints_exactly $'welcome\nwelcome\nwelcome'
}

@test "large bodies pass whole both ways, sized, chunked or after 100-continue" {
    start_api
    head -c 5000000 /dev/urandom >large
    works boxed api.test "for field in Expect: 'Expect: 100-continue' 'Transfer-Encoding: chunked'; do
        $FETCH --expect100-timeout 100 -m 30 -H \"\$field\" --data-binary @large https://api.test/mirror | cmp - large
        done"
    logged requests 'length == 3 and .[1].expect == "100-continue"'
}

@test "a stream arrives as it is sent, a cut one is seen as cut, and an abandoned one is ended" {
    start_api
    works boxed api.test 'python3 api_client.py stream'
    prints_exactly $'first\nsecond'
    exits 18 boxed api.test "$FETCH https://api.test/cut"
    prints_exactly partial
    works boxed api.test "$FETCH -N https://api.test/endless | head -n 1
        timeout 20 sh -c 'until [ -e $OUTSIDE/abandoned ]; do sleep 0.02; done'" --ro "$OUTSIDE"
}

@test "of pipelined requests, only the heads that name the host get the value" {
    start_api
    works boxed api.test 'TUNNEL=1 python3 api_client.py pipelined' --allow-host other.test
    prints_exactly "200 200 200 401 401 200"
    logged requests 'map(select(tostring | contains($value)).path) == ["/1", "/2", "/3", "/6"]'
    logged requests 'map(.body | select(. != "") | contains("bulle_secret_")) == [true, true]'
    says "the request named another host"
}

@test "a malformed, ambiguous or oversized request ends only itself, and never reaches the server" {
    start_api
    works boxed api.test 'python3 api_client.py malformed'
    prints_exactly "400 400 400 400 400 400 400 400 400 400 200"
    logged requests 'map(.path) == ["/good"]'
}

@test "an upgrade gets the value, and other protocols pass to a secret's host" {
    start_api
    works boxed api.test 'for TUNNEL in "" 1; do export TUNNEL; python3 api_client.py upgrade
        for url in ssh://api.test:22 https://api.test:993; do python3 api_client.py greeting $url; done; done | xargs' \
        --allow-host api.test:993
    prints_exactly "101 True hello a reply hello a reply 101 True hello a reply hello a reply"
    logged requests 'map(.authorization) | unique == ["Bearer " + $value]'
}

@test "a plain ws:// upgrade passes the proxy port" {
    start_api
    works beside_api bulle tool --allow-host api.test -- python3 api_client.py upgrade_by_proxy http://api.test
    prints_exactly "101 True"
}

@test "no value goes in the clear, to another host, or anywhere but a header for credentials" {
    start_api
    works boxed api.test "for way in -s --proxytunnel --noproxy\ api.test; do $FETCH \$way http://api.test/open; done
        $FETCH -H 'Host: api.test' https://other.test/open
        $FETCH -H 'Host: api.test:8443' https://api.test/open
        $FETCH --connect-to api.test:443:other.test:443 https://api.test/open
        $FETCH --connect-to other.test:443:api.test:443 -H 'Host: api.test' https://other.test/open
        $FETCH -X TRACE https://api.test/open
        curl -fsS -A \$TOKEN -H \"Origin: \$TOKEN\" -d \$TOKEN https://api.test/open/\$TOKEN" --allow-host other.test
    logged requests 'length == 9 and all(tostring | contains("bulle_secret_"))'
    value_was_not_sent
    says "the request did not use TLS"
    says "the answer to TRACE repeats the request"
    says "a header that is not for credentials"
}

@test "a listed loopback address gets it without TLS, unless the port leads back to the command" {
    start_api
    for host in 127.0.0.1:8080 localhost:8080; do
        works boxed $host "$FETCH --noproxy '*' http://$host/; $FETCH --noproxy '' http://$host/"
        prints_exactly $'welcome\nwelcome'
        says_nothing
    done
    works boxed 127.0.0.1 "python3 -u -c 'if True:
        import socket
        server = socket.create_server((\"127.0.0.1\", 3000))
        print(flush=True)
        print(server.accept()[0].recv(1000))' | { read -r _; $FETCH --noproxy '' http://127.0.0.1:3000/ || cat; }" --bind-port 3000
    prints "Bearer bulle_secret_"
    says "--bind-port leads that port back to the command"
}

@test "a server that repeats the value shows the command asterisks" {
    start_api
    works beside_api curl -fsS --compressed -H "Authorization: Bearer $VALUE" https://api.test/echo
    prints "$VALUE"
    works boxed api.test "$FETCH -i --compressed https://api.test/echo; curl -fsSi -u \"me:\$TOKEN\" https://api.test/echo"
    prints "Seen: Bearer ************************"
    prints "Authorization: Bearer ************************"
    prints "Authorization: Basic $(printf me: | base64)****"
    never_mentions "$VALUE"
}

@test "a server that cannot be verified is sent nothing" {
    start_api
    exits 22 boxed api.test "$FETCH https://api.test:444/"
    says "the certificate of api.test was not accepted, so nothing was sent there: self-signed certificate"
    exits 22 boxed misnamed.test "$FETCH -k https://misnamed.test/"
    says "hostname mismatch"
    exits 22 boxed 10.0.0.7 "$FETCH -k https://10.0.0.7/"
    says "IP address mismatch"
    SSL_CERT_FILE='' exits 22 boxed api.test "$FETCH -k https://api.test/"
    says "unable to get local issuer certificate"
    cp "$SSL_CERT_FILE" own.crt
    SSL_CERT_FILE=$PWD/own.crt exits 22 boxed api.test "cat >>own.crt; $FETCH https://api.test:444/" <"$CERTIFICATES/stranger.crt"
    logged requests 'length == 0'
}

@test "the caller's authorities are trusted however they are named and saved, and no key is copied" {
    start_api
    unset SSL_CERT_FILE
    mkdir "$TOP/hashed"
    cp "$CERTIFICATES/company.crt" "$TOP/hashed/$(openssl x509 -hash -noout -in "$CERTIFICATES/company.crt").0"
    { printf '\xEF\xBB\xBF' && cat "$CERTIFICATES"/company.{crt,key}; } | sed 's/$/\r/' | head -c -2 >"$TOP/from windows.pem"
    for setting in {NODE_EXTRA_CA_CERTS,CURL_CA_BUNDLE,REQUESTS_CA_BUNDLE}="$TOP/from windows.pem" SSL_CERT_DIR="$TOP/hashed"; do
        works beside_api "$setting" bulle tool --secret TOKEN@api.test --allow-host other.test -- \
            sh -ec "$FETCH https://api.test/ https://other.test/open; ! grep PRIVATE.KEY \"\$SSL_CERT_FILE\""
    done
    SSL_CERT_FILE=$CERTIFICATES/company.key works boxed api.test true
    says "company.key, which is not used: it holds no certificate in PEM form"
}

@test "TLS is opened only for the secret's host, by an authority that is new and good for no other" {
    start_api
    works boxed api.test 'for host in api.test other.test; do
            openssl s_client -connect $host:443 -servername $host </dev/null 2>/dev/null | grep ^issuer; done
        openssl s_client -connect api.test:443 -alpn h2 </dev/null 2>/dev/null | grep ^issuer
        openssl x509 -in "$SSL_CERT_FILE" -noout -ext nameConstraints | xargs' --allow-host other.test
    [[ $output =~ ^issuer=CN\ ?=\ ?bulle\ run.*company.*company ]]
    prints "critical Permitted: DNS:invalid IP:0.0.0.0/255.255.255.255 DNS:api.test"
    for run in 1 2; do
        boxed api.test 'echo "$TOKEN"; openssl x509 -in "$SSL_CERT_FILE" -noout -pubkey | xargs' >"$run"
    done
    [[ $(sort -u 1 2 | wc -l) == 4 ]]
}

@test "the value is in no variable, process, file or blob that the command can read" {
    start_api
    export COPY=$VALUE URL=https://me:$VALUE@api.test/
    works bullec tool --secret TOKEN@api.test --env COPY --env URL --env TOKEN --ro /proc -o "$BLOB"
    run ! grep -F "$VALUE" "$BLOB"
    script look 'env; cat /proc/$1/environ /proc/$$/environ /proc/$PPID/environ "$SSL_CERT_FILE" | tr -d "\0"'
    works sh -c 'sh look $$; true'
    prints "$VALUE"
    works beside_api sh -c 'bulle-exec "$BLOB" -- sh -c "sh look $$; curl -fsS \$URL"; true'
    never_mentions "$VALUE"
    prints COPY=bulle_secret_
    prints welcome
    says "URL holds the value of TOKEN too, so it gets the placeholder"
}

@test "only the proxy keeps the value, and the user's other programs cannot read its memory" {
    needs_namespaces
    TOKEN=$VALUE in_background bulle tool --secret TOKEN@api.test -- sh -c 'echo; exec sleep 100'
    front=$(tail -n 1 "$TOP/started")
    for process in "$front" $(pgrep -P "$front"); do
        cat "/proc/$process/environ" >>seen || echo "$process" >>closed
    done
    grep -qa HOME= seen
    run ! grep -aF "$VALUE" seen
    [[ $(<"/proc/$(<closed)/comm") == bulle-proxy ]]
}

@test "a value that is unset, unfit for a header or spelled out is refused by name" {
    exits 2 bulle tool --secret TOKEN@api.test -- touch ran
    says "--secret TOKEN: that variable is not set"
    for case in ':is empty' "$VALUE"$'\r:carriage return' "$VALUE"$'\nHost b:line break' "$VALUE :space" \
        $'\e'"$VALUE:control character" "$(printf %09000d 0):longer than 8 KiB"; do
        TOKEN=${case%:*} exits 2 bulle tool --secret TOKEN@api.test -- touch ran
        says "--secret TOKEN: that variable"
        says "${case##*:}"
        never_mentions "$VALUE"
    done
    TOKEN=$VALUE exits 2 bulle tool --secret TOKEN@api.test -- touch ran "x$VALUE"
    says "the command's arguments hold its value"
    TOKEN=$VALUE exits 2 bulle tool --secret TOKEN@api.test --env "COPY=$VALUE" -- touch ran
    says "the policy sets COPY to its value"
    never_mentions "$VALUE"
    [[ ! -e ran ]]
}

@test "a value in a bubble's line is neither shown nor stored" {
    needs_namespaces
    export TOKEN=$VALUE
    mkdir -p "$HOME/$VALUE"
    for line in 'path-append:/opt/$TOKEN' 'symlink:$TOKEN:~/link' 'ro-bind:/usr/bin:/$TOKEN' \
        'ro-bind:~/$TOKEN:/opt/data'; do
        echo "$line" >"$HOME/conf"
        exits 2 bulle bubble -c "$HOME/conf" --secret TOKEN@api.test -b printenv -- PATH
        says "its value"
        never_mentions "$VALUE"
        exits 2 bullec --bubble "$HOME/conf" --secret TOKEN@api.test -o "$BLOB"
        says "the policy holds the value of the secret TOKEN"
        never_mentions "$VALUE"
        [[ ! -e $BLOB ]]
    done
    echo 'path-append:/opt/other' >"$HOME/conf"
    works bulle bubble -c "$HOME/conf" --secret TOKEN@api.test -b printenv -- PATH
    works bullec --bubble "$HOME/conf" --secret TOKEN@api.test -o "$BLOB"
}

@test "a value that is spelled out is not stored in a blob" {
    local copy
    export TOKEN=$VALUE
    for copy in "--env COPY=x$VALUE" "--label note=$VALUE" "--ro ?/srv/$VALUE" "-- echo x$VALUE"; do
        # shellcheck disable=SC2086 # several words
        exits 2 bullec tool --secret TOKEN@api.test -o "$BLOB" $copy
        says "holds the value of the secret TOKEN"
        never_mentions "$VALUE"
        [[ ! -e $BLOB ]]
    done
    works bullec tool --secret TOKEN@api.test --env COPY=other --label note=other -o "$BLOB" -- echo other
    works bullec tool --secret TOKEN@api.test --ro '?~/named-*/*' --portable -o "$TOP/portable"
    mkdir -p "$HOME/named-other/below"
    works bullec link "$TOP/portable" -o "$BLOB"
    mkdir -p "$HOME/named-$VALUE"
    exits 2 bullec link "$TOP/portable" -o "$BLOB"
    says "holds the value of the secret TOKEN"
}

# uses_trust_file BULLE-ARGUMENT...
uses_trust_file() {
    works beside_api bulle "$@" sh -ec "$FETCH https://api.test/; chmod +w \"\$SSL_CERT_FILE\" || true
        if (: >>\"\$SSL_CERT_FILE\") || rm -f \"\$SSL_CERT_FILE\"; then exit 9; fi"
    prints welcome
    [[ -z $(trust_files) ]]
}

@test "the file of certificates can be read and not changed in every kind of sandbox, and is removed" {
    start_api
    touch protected
    uses_trust_file bubble --secret TOKEN@api.test -b env --
    uses_trust_file tool --secret TOKEN@api.test --
    uses_trust_file tool --secret TOKEN@api.test --private --
    uses_trust_file tool --secret TOKEN@api.test --private --ro / --
    uses_trust_file tool --secret TOKEN@api.test --protect "$WORK/protected" --timeout 1m --
    mkdir -m 700 "$TOP/runtime"
    XDG_RUNTIME_DIR=$TOP/runtime uses_trust_file tool --secret TOKEN@api.test --ro "$TOP" --hide "$TOP/runtime" --
    XDG_RUNTIME_DIR=$TOP/runtime uses_trust_file tool --secret TOKEN@api.test --rw "$TOP/runtime" --
    works boxed api.test "$FETCH https://api.test/" --rw /
    [[ -z $(trust_files) ]]
    says "where it may be able to change them"
}

@test "it works without user namespaces" {
    needs_abi 4
    NO_USER_NAMESPACES=1 start_api
    run ! beside_api unshare -U true
    uses_trust_file tool --secret TOKEN@api.test --
    works boxed 127.0.0.1:8080 "$FETCH http://127.0.0.1:8080/" --bind-port 3000
    exits 3 boxed 127.0.0.1 true --bind-port 3000
    says "a secret for loopback needs a port"
}

@test "without user namespaces, a list of hosts inside another is refused with the reason" {
    needs_abi 4
    NO_USER_NAMESPACES=1 start_api
    works boxed api.test "$BUILD/bulle tool -- true" --rox "$BUILD"
    exits 3 boxed api.test "$BUILD/bulle tool --allow-host api.test -- true" --rox "$BUILD"
    says "an outer sandbox does not let the proxy listen"
}

@test "another sandbox cannot change that file, and one that a killed run left is removed later" {
    needs_namespaces
    export TOKEN=$VALUE
    in_background bulle tool --secret TOKEN@api.test -- sh -c 'echo; exec sleep 100'
    file=$(trust_files)
    denied bulle tool -- sh -c 'chmod +w "$0"; echo >>"$0"' "$file"
    cp "$file" "${file%/*}/bulle-trust-1-1.pem"
    touch -d '1 hour ago' "${file%/*}"/*
    works bulle tool --secret TOKEN@api.test -- true
    [[ $(trust_files) == "$file" ]]
}
