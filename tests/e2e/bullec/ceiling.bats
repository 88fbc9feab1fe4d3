#!/usr/bin/env bats
# bullec check on many blobs: ceilings, the choice of lints, and what a policy must have.
# shellcheck disable=SC2088 # the entries are bulle's to expand

load ../helpers

# blob NAME POLICY...
blob() {
    bullec -o "$TOP/$1" "${@:2}"
    cd "$TOP" || return
}

# asserted STATUS ASSERTION POLICY...
asserted() {
    echo "$2" >must.toml
    bullec -o "$BLOB" "${@:3}"
    exits "$1" bullec check --assert must.toml "$BLOB"
    (($1 != 1)) || prints "error[assertion]: ${2%% *}"
}

@test "a ceiling that passes a variable admits roles that set it differently, and no other variable" {
    for kind in --portable --portable=false; do
        blob ceiling tool --env NODE_ENV $kind
        blob one tool --env NODE_ENV=production $kind
        blob two tool,offline --env NODE_ENV=test $kind
        works bullec check --ceiling ceiling one two
        prints_exactly "0 errors, 0 warnings"
        blob three tool --env LD_PRELOAD=/x.so $kind
        exits 1 bullec check --ceiling ceiling three
        exits 1 bullec check --ceiling one two
    done
}

@test "only the excess is printed, with its blob, in every format" {
    profile wide 'inherits = "tool"' "ro = [\"$OUTSIDE\"]"
    blob ceiling tool --rw '~/' --env GH_TOKEN
    blob within tool --rw '~/' --env GH_TOKEN
    blob wide wide
    exits 1 bullec check --ceiling ceiling within wide
    ((${#lines[@]} == 2))
    prints "error[ceiling]: wide: exceeds the ceiling by path: ro  $OUTSIDE (profile wide, profiles/wide.toml:2)"
    exits 1 bullec check --ceiling ceiling --json within wide
    json '.schema == 1 and [.findings[] | .blob, .lint, .origin.line] == ["wide", "ceiling", 2]'
    exits 1 bullec check --ceiling ceiling --format sarif within wide
    json '[.runs[0].results[].ruleId] == ["ceiling"]'
    exits 1 bullec check --ceiling ceiling --format github within wide
    [[ $output == "::error file=profiles/wide.toml,line=2,title=ceiling::wide: "* && ${#lines[@]} == 1 ]]
    exits 4 bullec check --ceiling ceiling within absent
    exits 4 bullec check --ceiling absent within
}

@test "a portable ceiling judges both kinds of blob, and a linked one no portable blob" {
    blob ceiling claude,codex --portable
    blob claude claude --portable
    blob codex codex --portable
    blob linked claude
    works bullec check --ceiling ceiling claude codex linked
    blob other claude --portable -- "$OUTSIDE/file"
    exits 1 bullec check --ceiling ceiling other
    prints "by command"
    blob stored claude "$OUTSIDE"
    exits 1 bullec check --ceiling ceiling stored
    prints "by workspace"
    exits 1 bullec check --ceiling linked claude
    prints "compile the ceiling with --portable"
}

@test "a lint can be made an error or silenced, beside a ceiling too" {
    blob one --env GH_TOKEN --no-workspace
    works bullec check one
    prints "warning[secret-env]"
    exits 1 bullec check --allow secret-env --deny secret-env one
    prints "error[secret-env]"
    works bullec check --deny secret-env --allow secret-env one
    never_mentions "[secret-env]"
    exits 1 bullec check --ceiling one --deny secret-env one
    exits 2 bullec check --deny secret-evn one
    says 'did you mean "secret-env"'
    exits 2 bullec check --json --format sarif one
}

@test "only_hosts" {
    local hosts='only_hosts = ["*.example.com:443", "example.org"]'
    asserted 0 "$hosts" network --allow-host a.example.com:443,example.org:22
    asserted 0 "$hosts" offline
    asserted 1 "$hosts" network
    asserted 1 "$hosts" network --connect-port 443
    asserted 1 "$hosts" network --allow-host a.example.com
    asserted 1 "$hosts" network --allow-host '*'
    asserted 1 "$hosts" network --allow-host example.org --secret KEY@example.net
    asserted 0 'only_hosts = ["localhost:5432"]' network --allow-host localhost:5432
    asserted 1 'only_hosts = ["localhost:5432"]' network --allow-host 127.0.0.1:22
    asserted 1 'only_hosts = ["localhost"]' network --allow-host 127.0.0.2
    asserted 1 'only_hosts = ["*"]' network --allow-host localhost
    asserted 2 'only_hosts = ["https://example.com"]' offline
    asserted 2 'only_hosts = []' offline
}

@test "must_protect and must_hide, of a path that is here and of one that is not" {
    for _ in absent present; do
        asserted 0 'must_protect = [".git/hooks"]' tool,guard
        asserted 0 'must_protect = [".git/hooks"]' tool --hide '?.git'
        asserted 1 'must_protect = [".git/hooks"]' tool
        asserted 1 'must_protect = [".git"]' tool,guard
        asserted 0 'must_hide = ["~/.aws", ".env"]' tool,guard --portable
        asserted 1 'must_hide = [".env"]' tool --protect '?.env'
        mkdir -p .git/hooks "$HOME/.aws"
        touch .env
    done
}

@test "a revealed file violates an assertion on its directory, whether or not that is here" {
    profile open 'hide = ["?~/vault"]' 'ro = ["?~/vault"]' 'reveal = ["~/vault/key"]'
    script "$HOME/vault/key" secret
    asserted 1 'must_hide = ["~/vault"]' open
    asserted 1 'must_hide = ["~/vault"]' open --portable
    rm -r "$HOME/vault"
    asserted 1 'must_hide = ["~/vault"]' open --portable
    asserted 1 'never_read = ["~/vault"]' open --portable
    asserted 0 'must_hide = ["~/vault/other"]' open --portable
}

@test "a portable blob with ssh's files violates an assertion on ~/.ssh where there is none" {
    [[ ! -e $HOME/.ssh ]]
    asserted 1 'never_read = ["~/.ssh"]' tool,ssh --portable
    asserted 1 'never_read = ["~/.ssh"]' tool,guard,ssh --portable
    asserted 1 'never_read = ["~/.ssh/id_rsa.pub"]' tool,guard,ssh --portable
    asserted 1 'must_hide = ["~/.ssh"]' tool,guard,ssh --portable
    asserted 0 'must_hide = ["~/.ssh"]' tool,guard --portable
    asserted 0 'must_hide = ["~/.ssh/id_rsa", "~/.aws"]' tool,guard,ssh --portable
    asserted 0 'never_read = ["~/.ssh/id_rsa"]' tool,ssh --portable
    asserted 0 'must_protect = ["~/.ssh"]' tool,guard,ssh --portable
}

@test "max_timeout and private" {
    asserted 0 'max_timeout = "1h"' --timeout 60m
    asserted 1 'max_timeout = "1h"' --timeout 61m
    asserted 1 'max_timeout = "1h"' --nofile 5
    asserted 2 'max_timeout = "soon"' tool
    asserted 0 'private = true' tool,private
    asserted 1 'private = true' tool --private=preferred
    asserted 0 'private = "preferred"' tool --private=preferred
    asserted 1 'private = "preferred"' tool
    asserted 2 'private = false' tool
}
