#!/usr/bin/env bats
# The caller's proxy and certificates with an open network, and how --secret is compiled and audited.
# shellcheck disable=SC2016 # for the sandboxed shell

load ../helpers
load ../island

@test "with an open network curl goes through the caller's proxy, and honours no_proxy" {
    make_island
    mkdir -p "$OUTSIDE/http:/only-by-proxy.test"
    echo proxied >"$OUTSIDE/http:/only-by-proxy.test/file"
    export http_proxy=http://10.0.0.7:81
    works on_island bulle tool -- curl -fsS http://only-by-proxy.test/file
    prints_exactly proxied
    no_proxy=only-by-proxy.test exits 6 on_island bulle tool -- curl -fsS http://only-by-proxy.test/file
    exits 1 bulle tool,offline -- printenv http_proxy
    exits 1 bulle tool --env-all-except http_proxy -- printenv http_proxy
}

@test "a proxy address with a password is withheld with a note, unless it is asked for" {
    export HTTPS_PROXY=http://me:hunter2@proxy.test:3128
    bullec tool -o old.blob
    exits 1 bulle-exec old.blob -- printenv HTTPS_PROXY
    says "withheld HTTPS_PROXY, which holds a password"
    never_mentions hunter2
    works bulle tool --env HTTPS_PROXY -- printenv HTTPS_PROXY
    prints hunter2
    for option in HTTPS_PROXY 'HTTPS_*'; do
        bullec tool --env "$option" -o new.blob
        exits 1 bullec diff old.blob new.blob
    done
    bullec tool --env HTTPS_PROXY -o new.blob
    works bullec diff new.blob old.blob
}

@test "under a list of hosts no rule passes a proxy's password" {
    needs_namespaces
    export https_proxy=http://me:hunter2@proxy.test:3128 ftp_proxy=http://me:hunter2@proxy.test:3128
    works bulle tool --allow-host one.test --env-all-except NOTHING --env https_proxy -- env
    never_mentions hunter2
}

@test "the caller's certificates are passed and granted, with an open network and with a list" {
    needs node
    use_tls
    make_island
    mv cert.pem "$OUTSIDE"
    script='fetch("https://one.test/file").then(r => r.text()).then(console.log)'
    for list in "" --allow-host=one.test; do
        exits 60 on_island bulle tool $list -- curl -fsS https://one.test/file
        SSL_CERT_FILE=$OUTSIDE/cert.pem works on_island bulle tool $list -- curl -fsS https://one.test/file
        NODE_EXTRA_CA_CERTS=$OUTSIDE/cert.pem works on_island bulle node $list -- node -e "$script"
        prints secret
    done
    SSL_CERT_FILE=$OUTSIDE/cert.pem denied bulle tool -- cat "$OUTSIDE/file"
    SSL_CERT_FILE=$OUTSIDE/cert.pem denied bulle tool,offline -- cat "$OUTSIDE/cert.pem"
    echo private >"$HOME/file"
    SSL_CERT_DIR=$HOME denied bulle tool -- cat "$HOME/file"
}

@test "a portable blob takes the certificates of the machine that links it" {
    bullec tool --portable -o portable.blob
    export SSL_CERT_FILE=$OUTSIDE/file
    bullec link portable.blob -o "$BLOB"
    works bulle-exec "$BLOB" -- sh -c 'cat "$SSL_CERT_FILE"'
    prints_exactly secret
}

@test "--unix beside an open network says that it closes the internet" {
    works bullec tool --unix "?$OUTSIDE/socket" -o "$BLOB"
    says "--unix closes the internet"
    says 'the profile "ssh"'
    works bullec tool,offline --unix "?$OUTSIDE/socket" -o "$BLOB"
    says_nothing
}

@test "a secret lists its host, withholds its variable, and leaves no value in the blob" {
    export API_KEY=hunter2
    profile api 'inherits = ["network"]' 'env = ["API_KEY"]' 'secret = ["API_KEY@api.test:443"]'
    works bullec api -o "$BLOB"
    run ! grep -q hunter2 "$BLOB"
    works bullec dump --json "$BLOB"
    json '(.secrets[0] | [.name, .host, .port]) == ["API_KEY", "api.test", 443] and .hosts[0].host == "api.test"'
    works bulle show api
    prints "secret API_KEY, sent to api.test:443"
    exits 1 bullec why "$BLOB" env API_KEY
    prints "placeholder"
    prints api.toml:3
    works bullec why "$BLOB" connect api.test:443
    prints "the secret API_KEY is sent there"
    echo 'never_env = ["API_KEY"]' >never.toml
    works bullec check --assert never.toml "$BLOB"
    never_mentions secret-env
    bullec network --secret 'API_KEY@*.api.test' -o "$BLOB"
    run bullec check "$BLOB"
    prints secret-wildcard
    exits 1 bulle api,tool,offline -- printenv API_KEY
}

@test "sending a secret to another host is wider, and so is handing it over" {
    bullec network --allow-host a.test,b.test --secret KEY@a.test:443 -o old.blob
    for change in --secret={KEY@b.test:443,KEY@a.test,OTHER@a.test:443} --env=KEY; do
        bullec network --allow-host a.test,b.test "$change" -o new.blob
        exits 1 bullec diff old.blob new.blob
    done
    works bullec diff new.blob old.blob
}

@test "a malformed secret is refused without repeating it" {
    for given in hunter2 KEY=hunter2@a.test sk-hunter2@a.test hunter2@ 'hunter2@*'; do
        exits 2 bullec network --secret "$given" -o "$BLOB"
        never_mentions hunter2
        profile api "secret = [\"$given\"]"
        exits 2 bullec api -o "$BLOB"
        says api.toml:1
        never_mentions hunter2
    done
    exits 2 bullec network --secret KEY@a.test --env KEY=hunter2 -o "$BLOB"
    says "export it instead"
    never_mentions hunter2
}
