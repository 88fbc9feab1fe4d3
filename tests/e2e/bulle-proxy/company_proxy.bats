#!/usr/bin/env bats
# A list of hosts behind the caller's own proxy.
# shellcheck disable=SC2016,SC2030,SC2031 # for the sandboxed shell and jq; each test has its own variables

load ../helpers
load api

COMPANY=http://me%40corp:p%40ss:w%2Frd%25-of-the-proxy@proxy.test:3128

start_company() {
    start_api
    export http_proxy=$COMPANY https_proxy=$COMPANY
}

# boxed HOSTS SCRIPT [OPTION...]
boxed() {
    beside_api bulle tool --allow-host "$1" "${@:3}" -- sh -ec "$2"
}

never_mentions_password() {
    never_mentions of-the-proxy
    never_mentions "$(printf 'me@corp:p@ss:w/rd' | base64 | head -c 20)"
}

@test "a name that only the company's proxy can find is reached by every way in" {
    start_company
    works boxed a.outer.test 'for way in -s --noproxy\ a.outer.test; do
        curl -fsS $way https://a.outer.test/open; curl -fsS $way -d body http://a.outer.test/open; done
        python3 api_client.py greeting ssh://a.outer.test:22; env'
    prints $'welcome\nwelcome\nwelcome\nwelcome\nhello\na reply\n'
    never_mentions_password
    logged proxy 'map(.method + " " + .path) | unique ==
        ["CONNECT a.outer.test:22", "CONNECT a.outer.test:443", "POST http://a.outer.test/open"]'
    logged requests 'length == 4 and all(has("proxy-authorization") | not)'
    http_proxy='' https_proxy='' exits 22 boxed a.outer.test 'curl -fsS http://a.outer.test/open'
}

@test "a name server that never answers does not hold a connection up, nor do missing namespaces" {
    needs_abi 4
    SILENT_DNS=1 NO_USER_NAMESPACES=1 start_company
    RES_OPTIONS='timeout:30 attempts:5' works boxed a.outer.test 'curl -fsS -m 25 https://a.outer.test/open'
    prints_exactly welcome
}

@test "each variable is obeyed, in either case, and no_proxy and loopback go directly" {
    start_api
    for setting in HTTPS_PROXY="$COMPANY/" all_proxy="${COMPANY#http://}" ALL_PROXY="$COMPANY"$'\r'; do
        works beside_api "$setting" bulle tool --allow-host api.test -- curl -fsS https://api.test/open
    done
    HTTP_PROXY=$COMPANY works boxed api.test 'curl -fsS http://api.test/open https://api.test/open'
    logged proxy 'map(.method) == ["CONNECT", "CONNECT", "CONNECT", "GET"]'
    : >"$OUTSIDE/proxy.json"
    all_proxy=$COMPANY no_proxy='x.test, .api.test' works boxed a.api.test,other.test,127.0.0.1:8080 \
        "curl -fsS --noproxy '' https://a.api.test/open https://other.test/open http://127.0.0.1:8080/open"
    logged proxy 'map(.path) == ["other.test:443"]'
}

@test "an unlisted host is never asked for, even behind a listed one on the same connection" {
    start_company
    exits 22 boxed a.outer.test 'curl -fsS http://unlisted.outer.test/open'
    says "--allow-host unlisted.outer.test"
    works boxed a.outer.test 'python3 api_client.py second_host http://a.outer.test'
    prints_exactly $'200\n200 421'
    logged proxy 'map(.path) | unique == ["http://a.outer.test/open"]'
}

@test "a name that is known here to be private is not asked for" {
    start_company
    for host in private.test 10.0.0.7 167772167; do
        works boxed '*' "python3 -c 'if True:
            import http.client, os
            proxy = http.client.HTTPConnection(os.environ[\"http_proxy\"].split(\"/\")[2])
            proxy.request(\"GET\", \"http://$host/open\")
            print(proxy.getresponse().status)'"
        prints_exactly 403
    done
    logged proxy 'length == 0'
    works boxed private.test,10.0.0.7 'curl -fsS http://private.test/open'
    logged proxy 'length == 1'
}

@test "a secret goes through it inside TLS, and never in the clear" {
    start_company
    works boxed a.outer.test 'for url in https://a.outer.test/ http://a.outer.test/open; do
        curl -fsS -H "X-Api-Key: $TOKEN" $url; done' --secret TOKEN@a.outer.test
    logged requests 'map(."x-api-key" == $value) == [true, false]'
    logged proxy 'length == 2 and (tostring | contains($value) | not)'
}

@test "a ws:// upgrade goes through a tunnel" {
    start_company
    touch "$OUTSIDE/tunnel-80"
    works boxed a.outer.test 'for case in upgrade upgrade_by_proxy; do python3 api_client.py $case http://a.outer.test; done'
    prints_exactly $'101 True\n101 True'
}

@test "its refusals are explained, and its error pages do not show the password" {
    start_company
    works boxed blocked.outer.test 'curl -sS http://blocked.outer.test/; curl -sS -X TRACE http://blocked.outer.test/
        ! curl -sS https://blocked.outer.test/'
    prints "Proxy-Authorization: Basic ****"
    prints "the answer to TRACE could repeat the password"
    says "the proxy in https_proxy answered 403 for blocked.outer.test:443"
    never_mentions_password
    export http_proxy=${COMPANY/@/x@} https_proxy=${COMPANY/@/x@}
    works boxed a.outer.test 'curl -sS http://a.outer.test/; ! curl -sS https://a.outer.test/'
    says "the caller's proxy answered 407 for a.outer.test"
    says "the proxy in https_proxy answered 407 for a.outer.test:443"
    never_mentions_password
}

@test "a setting that cannot be honoured is named, and is not gone around" {
    start_api
    for case in "${COMPANY/http/socks5h}=SOCKS" "${COMPANY/http/https}=only an http:// proxy" \
        "${COMPANY}x=not of the form" "${COMPANY/3128/3129}=the proxy in https_proxy cannot be" \
        "${COMPANY%@*}=not of the form"; do
        https_proxy=${case%=*} run ! --separate-stderr boxed api.test 'curl -fsS https://api.test/open'
        says "${case#*=}"
        says https_proxy
        never_mentions_password
    done
    logged requests 'length == 0'
    all_proxy=socks5://proxy.test https_proxy=$COMPANY works boxed api.test 'curl -fsS https://api.test/open'
}
